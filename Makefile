# Each target sets up what it needs in .venv. Another Python: make PYTHON=python3.13 VENV=.venv313 test
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: report test test-browser test-install lint reference

# Check the paper, and write out/report.html.
report: $(VENV)/.run
	$(BIN)/omniverify paper --out out

test: $(VENV)/.dev
	$(BIN)/python -m pytest

# Needs Chromium or Chrome, on the PATH or named by $CHROMIUM.
test-browser: $(VENV)/.browser
	$(BIN)/python -m pytest -m browser

# Installs a wheel, and the last commit by its git URL, each in a new environment.
test-install: $(VENV)/.dev
	$(BIN)/python -m pytest -m install

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrite the tracked run and the catalogue's constants in reports/.
reference: $(VENV)/.run
	$(BIN)/omniverify paper --out reports
	$(BIN)/omniverify activation --catalogue --out reports/activations

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[dev]"
	@touch $(VENV)/.run $@

$(VENV)/.browser: $(VENV)/.dev
	$(INSTALL) ".[browser]"
	@touch $@
