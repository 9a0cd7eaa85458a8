PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
	--constraints constraints.txt
WEB_SOURCES := $(shell find web \( -name node_modules -o -name dist \) -prune -o -type f -print \
	| grep -v -e openapi.json -e schema.d.ts)

.PHONY: run test lint bench lock

run: .venv/installed ## Set everything up and start Citewell. Options go in ARGS.
	exec $(BIN)/citewell serve $(ARGS)

test: .venv/installed-dev ## Tests that need a missing service, program or extra are skipped.
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: .venv/installed-extras ## Needs npm.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd web && export PATH="$(CURDIR)/$(BIN):$$PATH" \
		&& npm run types && npm run lint && npm run typecheck

BENCH := $(BIN)/python benchmarks
PEER := --peer .peer/bin/python
bench: .venv/installed-bench .peer/installed ## SETS holds the question sets: see docs/performance.md.
	$(if $(SETS),,$(error Name the folder that holds the question sets: make bench SETS=FOLDER))
	$(BENCH)/index.py $(SETS)/scifact
	$(BENCH)/growth.py $(SETS)/scifact
	$(BENCH)/routes.py $(SETS)/scifact
	$(BENCH)/chat.py
	$(BENCH)/run_cost.py $(SETS)/scifact
	$(BENCH)/ingestion.py $(SETS)/scifact $(PEER) --part peer --part quality --part rest
	$(BENCH)/ingestion.py $(SETS)/mmlongbench $(SETS)/financebench $(PEER)
	CITEWELL_OCR=true $(BENCH)/ingestion.py $(SETS)/mmlongbench --part quality
	$(BENCH)/ingestion.py $(wildcard $(SETS)/xquad-*) --part quality
	$(BENCH)/ingestion.py $(addprefix $(SETS)/,handbook contracts followups) --part quality
	$(BENCH)/answers.py $(SETS)/support
	$(BENCH)/languages.py $(addprefix $(SETS)/xquad-,en de ru zh ar)

lock: $(BIN)/uv ## Pin every dependency again, after a change to pyproject.toml.
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
		--group model-server --group bench --no-header --no-annotate --output-file constraints.txt pyproject.toml

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/installed: pyproject.toml constraints.txt $(WEB_SOURCES) | $(BIN)/uv
	@echo "Installing Citewell into .venv. The first time takes a few minutes."
	$(INSTALL) --reinstall-package citewell --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --group dev
	@touch $@

.venv/installed-extras: .venv/installed-dev
	$(INSTALL) --all-extras --group model-server --requirements pyproject.toml
	@touch $@

.venv/installed-bench: .venv/installed-extras
	$(INSTALL) --group bench
	@touch $@

.peer/installed:
	$(PYTHON) -m venv .peer
	.peer/bin/pip install --quiet torch==2.13.0 llama-index-core llama-index-readers-file \
		llama-index-embeddings-huggingface
	@touch $@
