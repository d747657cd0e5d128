PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: run test install lint pin

run: install
	$(BIN)/whyshelf serve

install: $(VENV)/installed

test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --extend-exclude '*.md' .
	WHYSHELF_DATA_DIR=.mypy_cache/data $(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	PYTHONPATH=. WHYSHELF_DATA_DIR=.mypy_cache/data $(BIN)/whyshelf shell -v0 -c '$(foreach file,$(filter-out %/fuzz_feeds.py,$(wildcard benchmarks/*.py benchmarks/*/__main__.py)),import $(subst /,.,$(file:.py=));)'

# After a change of dependencies in pyproject.toml. Needs uv; `make pin PIN=--upgrade` takes newer versions.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
pin:
	$(COMPILE) $(PIN) --output-file requirements.txt
	$(COMPILE) $(PIN) --extra dev --constraints requirements.txt --output-file tests/requirements.txt

# Whyshelf runs without these, and no marker can tell musl, an old glibc, or a 32-bit system on a 64-bit kernel.
OPTIONAL := onnxruntime psycopg-binary pystemmer
$(VENV)/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv $(VENV)
	grep -v $(OPTIONAL:%=-e ^%==) requirements.txt | $(BIN)/pip install --quiet --no-deps -r /dev/stdin -e .
	for name in $(OPTIONAL); do \
	  grep ^$$name== requirements.txt | $(BIN)/pip install --quiet --no-deps -r /dev/stdin \
	  || echo "Going on without $$name. To try again, delete $@."; \
	done
	$(BIN)/python -m compileall -q reader lib
	$(BIN)/python -m reader.text.lemmas
	touch $@

$(VENV)/installed-dev: $(VENV)/installed tests/requirements.txt
	$(BIN)/pip install --quiet -r tests/requirements.txt -e '.[dev]'
	touch $@
