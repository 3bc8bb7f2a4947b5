PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
# Few of the installed modules are ever imported, and those are compiled then.
PIP := $(BIN)/python -m pip install --quiet --no-compile
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile
# What the tests run magda against
PROGRAMS := cc chromium dciodvfy dsrdump openssl /usr/sbin/Orthanc /usr/lib/postgresql/*/bin/initdb
PACKAGES := chromium dicom3tools dcmtk gcc libc6-dev openssl orthanc orthanc-dicomweb postgresql

.PHONY: demo serve pacs test lint test-quick test-slow bench plans programs compiler

demo: .venv/demo
	$(BIN)/magda demo

serve: .venv/demo
	$(BIN)/magda serve

pacs: PROGRAMS := cc /usr/sbin/Orthanc
pacs: PACKAGES := dcmtk gcc libc6-dev orthanc orthanc-dicomweb
pacs: .venv/demo programs
	$(BIN)/magda listen --trial --encoder compact --guidelines nih

test:
	$(MAKE) --jobs 2 .venv/test programs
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

# pyjpegls, which highdicom needs, has no wheel for this Python.
compiler: PROGRAMS := c++
compiler: PACKAGES := g++

programs: | compiler
programs compiler:
	@for program in $(PROGRAMS); do command -v $$program >/dev/null || missing=1; done; \
	if [ -n "$$missing" ]; then sudo=$$([ $$(id -u) = 0 ] || echo sudo); \
	$$sudo apt-get update -qq && $$sudo apt-get install -y -qq --no-install-recommends $(PACKAGES); fi

.venv/pip: | compiler
	$(PYTHON) -m venv .venv
	$(PIP) "pip>=25.1"
	touch $@

.venv/demo: pyproject.toml | .venv/pip
	$(PIP) -e ".[demo]"
	touch $@

.venv/test: pyproject.toml | .venv/pip
	$(PIP) -e ".[all]" --group test
	$(PIP) --no-deps hi-ml-multimodal==0.2.2
	touch $@ .venv/demo
