# Every target does its own set-up from uv.lock. It needs only Python 3.11 or later.
# See docs/building.md.

PYTHON ?= python3
UV_VERSION := 0.14.0
UV := .uv/bin/uv
BIN := .venv/bin
BUILD := $(BIN)/jupyter-book build . --warningiserror --keep-going

# Many small matrix products run faster on one thread, and pages and tests run side by side.
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1
# With any other backend than Jupyter's own, a notebook shows and saves no figures.
unexport MPLBACKEND

.NOTPARALLEL:
.PHONY: html check test lint bench coverage lab pdf page setup clean

html: setup
	$(BUILD)

check: lint
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 -q -m "not slow"

test: lint html
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadgroup -rfEs

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: setup
	$(UV) sync --locked --all-extras --inexact --group bench --python $(PYTHON)
	$(BIN)/python -m benchmarks.run $(ARGS)

coverage: setup
	$(UV) sync --locked --all-extras --inexact --group bench --python $(PYTHON)
	$(BIN)/python -m benchmarks.coverage $(ARGS)

# A warning on the student's machine must not keep the notebooks shut.
lab: setup
	$(BIN)/jupyter-book build .
	$(BIN)/python -m tools.lab
	mkdir -p .venv/share/jupyter/lab/settings
	cp binder/overrides.json .venv/share/jupyter/lab/settings/
	cd notebooks && PATH="$(abspath $(BIN)):$$PATH" jupyter lab --LabApp.default_url=/lab/tree/00-start.ipynb $(ARGS)

pdf: setup
	@command -v latexmk >/dev/null || { echo "The PDF needs LaTeX: see docs/building.md"; exit 1; }
	$(BUILD) --builder latex
	cd _build/latex && latexmk -xelatex -silent -halt-on-error prediction-error.tex
	@echo "The book is in _build/latex/prediction-error.pdf"

page: setup
	$(BIN)/python -m tools.preview $(PAGE)

setup: .uv/$(UV_VERSION)
	$(UV) sync --locked --all-extras --inexact --python $(PYTHON)

.uv/$(UV_VERSION):
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv==$(UV_VERSION)
	touch $@

clean:
	rm -rf _build
