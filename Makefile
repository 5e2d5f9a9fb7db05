PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := -m pip install --quiet --disable-pip-version-check
RELEASE := 2c523c9b9056f02c40eb4b09aaa392eaacdfc3bd
WITH_PEERS := PATH="$(CURDIR)/.peers/fava/bin:$(CURDIR)/.peers/jj/bin:$$PATH"

.PHONY: install demo test test-terminal test-lowest lint format docs screenshots compat interop real-clients sample-store bench

# Each stamp is remade when pyproject.toml changes.
$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python $(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python $(INSTALL) --editable '.[dev]'
	touch $@

install: $(VENV)/.installed

demo: $(VENV)/.installed
	$(BIN)/fava-tui demo $(OPTIONS)

# Three even on two cores, since many tests wait for other processes.
test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal

# The main job, with only a test runner installed beside what users get.
test-terminal: $(VENV)/.installed
	$(BIN)/python $(INSTALL) --editable '.[test]'
	$(BIN)/pytest tests/terminal

# The same, with each direct dependency held at its lower bound.
test-lowest:
	$(PYTHON) -m venv --clear .peers/lowest
	$(PYTHON) .ci/lowest.py > .peers/lowest/constraints.txt
	.peers/lowest/bin/python $(INSTALL) --constraint .peers/lowest/constraints.txt --editable '.[test]'
	.peers/lowest/bin/pytest tests/terminal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

docs: $(VENV)/.installed
	$(BIN)/python docs/make.py

screenshots: $(VENV)/.installed
	$(BIN)/python screenshots/make.py

# The release whose stores and public names must keep working, from this repository's history.
.peers/$(RELEASE)/.installed:
	mkdir -p $(@D)/source
	git archive --output $(@D)/source.tar $(RELEASE)
	tar -xf $(@D)/source.tar -C $(@D)/source
	$(PYTHON) -m venv $(@D)/venv
	$(@D)/venv/bin/python $(INSTALL) $(@D)/source
	touch $@

compat: $(VENV)/.installed-dev .peers/$(RELEASE)/.installed
	RELEASE_FOLDER=.peers/$(RELEASE) $(BIN)/pytest --timeout 900 tests/compat/check_*.py $(OPTIONS)

# The real FAVA Trails, and the jj that it needs. This takes micromamba, unless jj is installed.
# Its model reviews fail with the newest openai package.
.peers/.installed:
	$(PYTHON) -m venv .peers/fava
	.peers/fava/bin/python $(INSTALL) fava-trails==0.9.2 'openai<3'
	command -v jj || micromamba create --quiet --yes --prefix "$(CURDIR)/.peers/jj" --channel conda-forge jujutsu=0.40
	touch $@

interop: $(VENV)/.installed-dev .peers/.installed
	$(WITH_PEERS) $(BIN)/pytest tests/interop/round_trip.py

.peers/clients/.installed:
	npm install --prefix $(@D) @anthropic-ai/claude-code @openai/codex @google/gemini-cli
	touch $@

# Linux only. The clients run in a network namespace that has nothing but loopback.
real-clients: $(VENV)/.installed-dev .peers/clients/.installed
	CLIENTS_FOLDER="$(CURDIR)/.peers/clients/node_modules/.bin" unshare --map-root-user --net \
		sh -c 'ip link set lo up && $(BIN)/pytest tests/real_clients/check_hooks.py $(OPTIONS)'

sample-store: $(VENV)/.installed .peers/.installed
	$(WITH_PEERS) $(BIN)/python -m tests.interop.sample.make

bench: $(VENV)/.installed-dev .peers/.installed .peers/$(RELEASE)/.installed
	.peers/$(RELEASE)/venv/bin/python $(INSTALL) numpy
	RELEASE_FOLDER=.peers/$(RELEASE) $(WITH_PEERS) $(BIN)/python -m tests.benchmarks $(PARTS)
