PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LINKS := swarm/roles swarm/bus swarm/state swarm/config

.PHONY: all install demo docs lint format test clean alerts ceiling chaos chaos-partition real-model real-model-server

all: lint test

install: $(VENV)/.installed

demo: install
	$(BIN)/swarm run examples/annual-report.pdf --field "revenue 2025" --annotate --out out/demo

docs: install
	$(BIN)/python docs/reference.py

lint: $(VENV)/.dev $(LINKS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: $(VENV)/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

test: $(VENV)/.dev
	$(BIN)/pytest -n 3 --dist worksteal -rs

# Opt-in: needs micromamba, and downloads a 3B model into MODEL_DIR (by default ~/.cache/factswarm).
real-model-server:
	PYTHON=$(PYTHON) benchmarks/real_model/serve.sh $(PORT)

real-model: install
	PYTHON=$(PYTHON) $(BIN)/python benchmarks/real_model/measure.py $(PORT)

alerts: $(VENV)/.dev
	SLOW_ALERTS=1 $(BIN)/pytest tests/deploy/test_alerts.py

ceiling: $(VENV)/.dev
	SEEDS=50 $(BIN)/pytest -n 2 -rP tests/e2e/test_ceiling.py

chaos: $(VENV)/.dev
	CHAOS_TASKS=200 $(BIN)/pytest -s --timeout 1800 tests/e2e/test_chaos.py

# Linux only. It needs iproute2, and makes its networks inside a namespace of its own.
chaos-partition: $(VENV)/.dev
	CHAOS_TASKS=200 CHAOS_NETWORK=1 unshare --map-root-user --net $(BIN)/pytest -s --timeout 1800 tests/e2e/test_chaos.py

clean:
	rm -rf $(VENV) $(LINKS) out

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@ $(VENV)/.installed

$(LINKS):
	ln -s ../$(notdir $@) $@
