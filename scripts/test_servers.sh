#!/bin/sh
# Installs Ollama and llama.cpp into .servers/, and runs their tests with no network but loopback.
set -eu
cd "$(dirname "$0")/.."
# Apart, since Ollama crashes if it finds llama.cpp's libraries beside its own.
for package in ollama=0.24.0 llama.cpp=9222; do
  folder=$PWD/.servers/${package%=*}
  [ -d "$folder" ] || micromamba create -q -y -p "$folder" -c conda-forge "$package=cpu*"
done
weights=$(.venv/bin/python -c 'from wikiskill.models.providers.weights import gguf_file
print(gguf_file("HuggingFaceTB/SmolLM2-135M-Instruct"))')

exec bwrap --unshare-net --dev-bind / / env -i LANG=C.UTF-8 HOME=/nonexistent \
  PATH="$PWD/.servers/ollama/bin:$PWD/.servers/llama.cpp/bin:/usr/bin:/bin" \
  WIKISKILL_SERVED_WEIGHTS="$weights" \
  .venv/bin/python -m pytest -q tests/models/test_real_servers.py
