# Each target makes its own virtual environment; only Python 3.11 or later is needed.
PYTHON ?= python3

.PHONY: demo test lint clean

demo: .venv-demo/ready
	.venv-demo/bin/facelda demo

# One thread for each worker: the workers fill the cores already.
test: .venv-test/ready
	OMP_NUM_THREADS=1 .venv-test/bin/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv-test/ready
	.venv-test/bin/python -m pip install --quiet --editable '.[test,lint]'
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	.venv-test/bin/mypy
	.venv-test/bin/lint-imports

.venv-%/ready: pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python -m pip install --quiet --editable '.[$*]'
	touch $@

clean:
	rm -rf .venv-demo .venv-test facelda-demo
