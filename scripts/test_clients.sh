#!/bin/sh
# Usage: test_clients.sh CLIENT...  Installs those clients into .clients/, and runs their tests with
# an empty environment, a scratch home and no network but loopback.
set -eu
cd "$(dirname "$0")/.."
modules=$PWD/.clients/node_modules
packages=""
for client in "$@"; do
  case $client in
    claude) packages="$packages @anthropic-ai/claude-code@2.1.358" ;;
    codex) packages="$packages @openai/codex@0.177.3" ;;
    gemini) packages="$packages @google/gemini-cli@0.72.0" ;;
    opencode)
      packages="$packages opencode-ai@1.19.5"
      if [ ! -x /usr/bin/rg ]; then
        echo "Offline, OpenCode loads no skill without /usr/bin/rg. Install ripgrep." >&2
        exit 2
      fi ;;
    *) echo "There is no client $client. Name claude, codex, gemini or opencode." >&2; exit 2 ;;
  esac
done
npm install --silent --prefix .clients --ignore-scripts --no-package-lock $packages

# Without their install scripts, these two run only from their platform's package.
programs=$modules/@anthropic-ai/claude-code-linux-x64:$modules/opencode-linux-x64/bin:$modules/.bin
node=$(dirname "$(command -v node)")
exec bwrap --unshare-net --dev-bind / / env -i LANG=C.UTF-8 HOME=/nonexistent \
  PATH="$programs:$node:/usr/bin:/bin" WIKISKILL_REAL_CLIENTS=1 \
  .venv/bin/python -m pytest -q tests/clients/test_real_clients.py -k "$(echo "$*" | sed 's/ / or /g')"
