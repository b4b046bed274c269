#!/bin/sh
# Installs Ollama and llama.cpp into .servers/, and runs their tests with no network but loopback.
set -eu
cd "$(dirname "$0")/.."
[ -d .servers ] || micromamba create -q -y -p "$PWD/.servers" -c conda-forge \
  'ollama=0.24.0=cpu*' 'llama.cpp=9222=cpu*'
weights=$(.venv/bin/python -c 'from wikiskill.models.providers.weights import gguf_file
print(gguf_file("HuggingFaceTB/SmolLM2-135M-Instruct"))')

exec bwrap --unshare-net --dev-bind / / env -i LANG=C.UTF-8 HOME=/nonexistent \
  PATH="$PWD/.servers/bin:/usr/bin:/bin" WIKISKILL_SERVED_WEIGHTS="$weights" \
  .venv/bin/python -m pytest -q tests/models/test_real_servers.py
