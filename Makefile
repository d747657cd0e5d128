PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test install lint

run: install
	$(BIN)/whyshelf serve

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	WHYSHELF_DATA_DIR=.mypy_cache/data $(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -r requirements.txt -e '.[dev]'
	touch $@
