# Each target sets up .venv first. To use an environment that is already active, add BIN= to the command.
PYTHON ?= python3
BIN ?= .venv/bin/
READY = $(if $(filter .venv/bin/,$(BIN)),.venv/ready)

.PHONY: demo test test-long test-book lab lint book bench

demo: $(READY)
	@mkdir -p demo
	$(BIN)bdt demo "$$(mktemp -d demo/course-XXXX)"

test: $(READY)
	$(BIN)python -m pytest -n auto --dist loadgroup --ignore tests/book -m "not long"

test-long: $(READY)
	$(BIN)python -m pytest -n auto --dist loadgroup --ignore tests/book -m long

# Apart from the other tests, because the book needs npm.
test-book: book
	$(BIN)python -m pytest -n auto tests/book

# A reader works on copies, which git leaves alone, and without nbgrader's menus, which are for instructors.
lab: $(READY) $(patsubst notebooks/%,my-notebooks/%,$(wildcard notebooks/*.ipynb))
	JUPYTER_CONFIG_PATH="$(CURDIR)/.jupyter" $(BIN)jupyter lab --notebook-dir my-notebooks \
		--LabApp.default_url=/lab/tree/01_bayes_risk.ipynb $(OPTIONS)

my-notebooks/%.ipynb: | notebooks/%.ipynb
	@mkdir -p my-notebooks && cp notebooks/$*.ipynb $@

lint: $(READY)
	$(BIN)ruff check .
	$(BIN)ruff format --check .
	$(BIN)mypy

book: $(READY)
	$(BIN)python -m book

bench: $(READY)
	$(BIN)python -m pip install --quiet --editable ".[bench]"
	$(BIN)python -m benchmarks $(OPTIONS)

.venv/ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "bdt-course needs Python 3.11 or newer.")'
	@echo "Installing into .venv. This takes a minute or two, the first time only."
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable ".[dev]"
	touch $@
