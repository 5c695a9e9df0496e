PYTHON ?= python3
NEW_PYTHON ?= python3.13
BIN := .venv/bin
PIP := $(BIN)/python -m pip

.PHONY: run test test-newest lint bench screenshots

# Streamlit's flags pass through: make run ARGS="--server.port 8600"
run: .venv/run-installed
	$(BIN)/gbviz app $(ARGS)

# The files run in their own order, so that the browser's few long tests start first.
test: .venv/kernels
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(ARGS)

# The newest XGBoost needs a newer Python than gbviz does, and xgboost-cpu lags behind it.
# Without its dependencies, it comes without the GPU's libraries.
NEWEST := .venv/newest/bin/python
test-newest:
	$(NEW_PYTHON) -m venv .venv/newest
	$(NEWEST) -m pip install --quiet --upgrade uv
	$(NEWEST) -m uv --system-certs pip install --quiet --editable ".[dev]"
	$(NEWEST) -m uv pip uninstall --quiet xgboost-cpu xgboost
	$(NEWEST) -m uv --system-certs pip install --quiet --upgrade --no-deps xgboost
	$(NEWEST) -c "import xgboost; print('XGBoost', xgboost.__version__)"
	$(NEWEST) -m pytest --ignore tests/data --ignore tests/browser -k "xgb or recipe" $(ARGS)

lint: .venv/dev-installed node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

bench: .venv/dev-installed
	$(PIP) install --quiet --editable ".[bench]"
	for name in speed accuracy sweep verdict advice suspects codes amounts classes watch reading player story app load; do \
	  $(BIN)/python -m benchmarks.$$name || exit; \
	done

screenshots: .venv/dev-installed
	$(BIN)/python -m benchmarks.screenshots

# Compiled once into Numba's cache, or every process of the tests would do it at the same time.
.venv/kernels: .venv/dev-installed gbviz/core/tree.py $(wildcard gbviz/core/kernels/*.py)
	$(BIN)/python -m tests.warm_up
	touch $@

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run-installed: requirements.txt pyproject.toml | $(BIN)/python
	$(PIP) install --quiet --editable .
	touch $@

.venv/dev-installed: requirements.txt pyproject.toml | $(BIN)/python
	$(PIP) install --quiet --editable ".[dev]"
	touch $@ .venv/run-installed
