PYTHON ?= python3.14
BIN := .venv/bin
OUT ?= demo-out

.PHONY: demo quick test lint

demo: .venv/installed
	$(BIN)/lpc demo $(OUT)

quick: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow'

test: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("lpc needs Python 3.14: set PYTHON" if sys.version_info[:2] != (3, 14) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
