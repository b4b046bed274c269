PYTHON ?= python3
BIN := .venv/bin
CLIENTS ?= claude codex gemini opencode

.PHONY: demo test test-clients test-servers lint docs

demo: .venv/installed-local
	$(BIN)/wikiskill evolve --benchmark demo

test: .venv/installed-dev
	$(BIN)/pytest -q -n 2

test-clients: .venv/installed-dev
	scripts/test_clients.sh $(CLIENTS)

test-servers: .venv/installed-dev
	scripts/test_servers.sh

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/installed-dev
	$(BIN)/python scripts/references.py

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed-local: EXTRAS = local
.venv/installed-dev: EXTRAS = dev,local,ray,math,embeddings
.venv/installed-%: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --editable '.[$(EXTRAS)]'
	touch $@
