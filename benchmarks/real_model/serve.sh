#!/usr/bin/env bash
# Usage: serve.sh [PORT]. Sets up what is missing, then becomes the server, so a signal to this process stops it.
# It is ready when GET /health answers 200. WEIGHTS=q8 or q4 and THREADS override the choices below.
set -euo pipefail

"$(dirname "$0")/setup.sh"
folder=$(cd "${MODEL_DIR:-$HOME/.cache/factswarm}" && pwd)

# One thread, because with two on busy cores each waits for the other.
options=(--host 127.0.0.1 --port "${1:-8080}" --alias smollm2 --ctx-size 4096 --parallel 1 --threads "${THREADS:-1}")
weights=q8  # Four bits are faster only with the native kernels.
if [[ -e $folder/.done-build_kernels ]]; then
    export LD_PRELOAD=$folder/libggml-cpu.so.0
    options+=(--ubatch-size 16)
    weights=q4
fi
exec "$folder/llama/bin/llama-server" --model "$folder/smollm2-${WEIGHTS:-$weights}.gguf" "${options[@]}"
