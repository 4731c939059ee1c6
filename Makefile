# `make demo` grades the sample classes, `make check` is the quick loop, and `make test` runs all.
# Each installs what it needs: Python packages into .venv, and missing tools through apt-get.
PYTHON ?= python3
BIN := .venv/bin
ASSIGNMENTS := shields adventure reversi
IN_PARALLEL := -q -n auto --dist loadfile --no-loadscope-reorder
# Some machines set this, and then each run of a test compiles all of its Python again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo check test test-tools test-windows lint benchmarks

demo: .venv/installed
	@sh tools/install-missing.sh racket rustc sandbox npm || true
	@$(BIN)/python tools/demo.py $(ASSIGNMENTS)

check: lint
	sh tools/install-missing.sh racket rustc crates sandbox
	ARCHIE_TEST_CACHE=$(CURDIR)/.venv/test-cache $(BIN)/pytest $(IN_PARALLEL) -m 'not slow'

# apt-get works beside pip and the linters. Making the venv comes first, as it may need apt-get too.
test: $(BIN)/python
	$(MAKE) --no-print-directory -j2 test-tools lint
	$(BIN)/pytest $(IN_PARALLEL)

test-tools:
	sh tools/install-missing.sh racket rustc crates sandbox headless npm

# Not part of `make test`. It needs micromamba, and runs Windows CPython under Wine.
test-windows: .venv/installed-dev
	sh tools/install-missing.sh wine sandbox
	sh tools/windows-python.sh $(CURDIR)/.venv/windows $(BIN)/python
	ARCHIE_TEST_WINE=$(CURDIR)/.venv/windows $(BIN)/pytest -q tests/portable

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-dev
	sh tools/install-missing.sh racket rustc sandbox chromium npm
	$(PYTHON) -m venv .venv/peers && .venv/peers/bin/pip install -q 'pedal>=3,<4' pytest
	PEERS=$(CURDIR)/.venv/peers/bin $(BIN)/python benchmarks/speed.py

$(BIN)/python:
	$(PYTHON) -m venv .venv || { rm -rf .venv; sh tools/install-missing.sh venv && $(PYTHON) -m venv .venv; }

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	$(BIN)/python -m compileall -q grader
	@touch $@

# A sandbox cannot save what it compiles. pip would compile on one core, and libraries' tests too.
.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --no-compile -e '.[dev,cluster]'
	-$(BIN)/python -m compileall -qq -j0 -x 'site-packages/.*/tests/' .venv/lib
	$(BIN)/python -m compileall -q -j0 grader
	@touch $@ .venv/installed
