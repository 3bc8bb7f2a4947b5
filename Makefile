PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile
# What the tests run magda against
PROGRAMS := cc chromium dciodvfy dsrdump openssl /usr/sbin/Orthanc
PACKAGES := chromium dicom3tools dcmtk gcc libc6-dev openssl orthanc orthanc-dicomweb

.PHONY: demo serve pacs test lint test-quick test-slow bench plans programs

demo: .venv/demo
	$(BIN)/magda demo

serve: .venv/demo
	$(BIN)/magda serve

pacs: .venv/demo programs
	$(BIN)/magda listen --trial --encoder compact --guidelines nih

test: .venv/test programs
	$(MAKE) --jobs 2 lint test-quick

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-quick: .venv/test programs
	$(PYTEST) -m "not slow"

test-slow: .venv/test programs
	$(PYTEST) -m slow

bench: .venv/test
	$(BIN)/python -m benchmarks.speed

plans: .venv/demo
	for set in chexpert nih nih-lt emergency tb; do $(BIN)/magda compile $$set --out magda/guidelines/plans || exit; done

programs:
	@for program in $(PROGRAMS); do command -v $$program >/dev/null || missing=1; done; \
	if [ -n "$$missing" ]; then sudo=$$([ $$(id -u) = 0 ] || echo sudo); \
	$$sudo apt-get update -qq && $$sudo apt-get install -y -qq $(PACKAGES); fi

.venv/demo: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) "pip>=25.1"
	$(PIP) -e ".[demo]"
	touch $@

.venv/test: .venv/demo
	$(PIP) -e ".[all]" --group test
	$(PIP) --no-deps hi-ml-multimodal==0.2.2
	touch $@
