PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench screenshots

# Streamlit's flags pass through: make run ARGS="--server.port 8600"
run: .venv/run-installed
	$(BIN)/gbviz app $(ARGS)

test: .venv/dev-installed
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run-installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev-installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/run-installed
