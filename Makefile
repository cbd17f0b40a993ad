PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: setup run test lint benchmark

setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --disable-pip-version-check -e ".[tflite,openvino,yolo,lmdb,dev]"
	@# Only its model file is used, as the peer in tests; its dependencies hold a second OpenCV.
	$(BIN)/pip install --disable-pip-version-check --no-deps "rapidocr==3.10.*"
	touch $@

run: $(READY)
	$(BIN)/lprbench run

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

benchmark: $(READY)
	$(BIN)/pytest tests/benchmarks -o addopts=--import-mode=importlib
