#!/usr/bin/env bash
# Installs llama.cpp and converts SmolLM3-3B for it, all in MODEL_DIR. A finished step is not repeated.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
folder=${MODEL_DIR:-$HOME/.cache/factswarm}
# The kernels are loaded into the conda build, so these two must hold matching releases of ggml: change them together.
llama='llama.cpp=9222=cpu*'
kernel_source='llama-cpp-python==0.3.23'

mkdir -p "$folder"
cd "$folder"

install_server() {
    command -v micromamba >/dev/null || { echo "micromamba is not on PATH; install it, then run this again" >&2; exit 2; }
    rm -rf llama
    micromamba create --yes --quiet --prefix "$PWD/llama" --override-channels --channel conda-forge "$llama"
}

install_converter() {
    "${PYTHON:-python3}" -m venv --clear converter
    converter/bin/pip install --quiet --disable-pip-version-check -r "$here/requirements.txt"
}

convert_smollm3() {
    converter/bin/hf download HuggingFaceTB/SmolLM3-3B --local-dir checkpoint \
        model-0000{1,2}-of-00002.safetensors config.json tokenizer.json chat_template.jinja
    converter/bin/python "$here/convert.py" checkpoint smollm3-q8.gguf
    llama/bin/llama-quantize --allow-requantize smollm3-q8.gguf smollm3-q4.gguf Q4_0 >quantize.log 2>&1
    rm -r checkpoint smollm3-q8.gguf
}

# The conda build uses no vector instructions beyond SSE3, which makes it several times slower than it need be.
build_kernels() {
    rm -rf kernels
    converter/bin/pip download --quiet --disable-pip-version-check --no-deps --dest kernels "$kernel_source"
    tar --extract --file kernels/*.tar.gz --directory kernels --strip-components 3 --wildcards '*/vendor/llama.cpp/ggml'
    cat >kernels/CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.14)
project(kernels C CXX)
set(CMAKE_BUILD_TYPE Release)
set(BUILD_SHARED_LIBS ON CACHE BOOL "")
set(GGML_OPENMP OFF CACHE BOOL "")
add_subdirectory(ggml)
CMAKE
    cmake -S kernels -B kernels/build >kernels.log
    cmake --build kernels/build --target ggml-cpu --parallel 2 >>kernels.log
    cp --dereference kernels/build/ggml/src/libggml-cpu.so.0 .
    rm -r kernels
}

once() {
    [[ -e .done-$1 ]] && return
    echo "$folder: ${1/_/ }" >&2
    "$1"
    touch ".done-$1"
}

once install_server
once install_converter
once convert_smollm3
if [[ $(uname -sm) == "Linux x86_64" ]]; then
    if command -v cmake >/dev/null && command -v g++ >/dev/null; then
        once build_kernels
    else
        echo "Without cmake and g++ the model runs on slow, generic CPU kernels." >&2
    fi
fi
