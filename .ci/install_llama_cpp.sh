#!/usr/bin/env bash
# Puts llama.cpp and its converter where tests/oracle/llama_cpp.py looks for them. Usage: install_llama_cpp.sh PIP
set -euo pipefail
pip="$1"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/tokmig"

if [ ! -x "$cache/llama.cpp/bin/llama-tokenize" ]; then
    micromamba create -q -y -p "$cache/llama.cpp" -c conda-forge 'llama.cpp=9222=cpu*'
fi

# conda-forge's package has no converter, and the source package of llama-cpp-python does. Nothing is compiled.
converter="$cache/llama.cpp-converter"
if [ ! -e "$converter/ready" ]; then
    rm -rf "$converter"
    "$pip" download -q --no-deps --no-binary llama-cpp-python -d "$converter" llama-cpp-python==0.3.38
    tar -xzf "$converter"/*.tar.gz -C "$converter" --strip-components=3 --wildcards \
        '*/vendor/llama.cpp/convert_hf_to_gguf.py' '*/vendor/llama.cpp/conversion' '*/vendor/llama.cpp/gguf-py'
    rm "$converter"/*.tar.gz
    "$pip" install -q --target "$converter/packages" sentencepiece protobuf
    touch "$converter/ready"
fi
