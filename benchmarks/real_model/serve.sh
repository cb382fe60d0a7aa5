#!/usr/bin/env bash
# Usage: serve.sh [PORT]. Sets up what is missing, then becomes the server, so a signal to this process stops it.
# It is ready when GET /health answers 200. THREADS overrides the choice below.
set -euo pipefail

"$(dirname "$0")/setup.sh"
folder=$(cd "${MODEL_DIR:-$HOME/.cache/factswarm}" && pwd)

# One thread, because with two on busy cores each waits for the other.
options=(--host 127.0.0.1 --port "${1:-8080}" --alias smollm3 --ctx-size 4096 --parallel 1 --threads "${THREADS:-1}")
options+=(--chat-template-kwargs '{"enable_thinking": false}')  # Thinking would take minutes a call.
if [[ -e $folder/.done-build_kernels ]]; then
    export LD_PRELOAD=$folder/libggml-cpu.so.0
    options+=(--ubatch-size 16)
fi
exec "$folder/llama/bin/llama-server" --model "$folder/smollm3-q4.gguf" "${options[@]}"
