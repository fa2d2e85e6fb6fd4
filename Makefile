PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint docs benchmarks

demo: .venv/core
	sh .ci/with-java $(BIN)/wekabridge check arff/shop.arff

test: .venv/dev
	sh .ci/with-java $(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.3.8 ci --error-on-warnings

docs: .venv/dev
	$(BIN)/python docs/make_reference.py
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

benchmarks: .venv/benchmarks
	sh .ci/with-java $(BIN)/python -m benchmarks $(SUITES)

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/dev .venv/benchmarks: .venv/%: .venv/core
	$(BIN)/python -m pip install --quiet -e ".[$*]"
	touch $@
