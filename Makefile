PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
SOURCES := app widgets core

.PHONY: demo test test-agents lint snapshots wheel-test command install clean

demo: command
	$(BIN)/compound-memory demo

test: install
	$(BIN)/pytest -q -n auto

# Downloads six coding agents, and runs each against a mock model.
test-agents: install
	tests/real_agents/run

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

snapshots: install
	$(BIN)/pytest -q tests/console --snapshot-update

# Builds the wheel and runs the demo and the main job from it, outside the checkout.
wheel-test: install
	$(BIN)/python tests/shipping/try_install.py wheel

# Type checkers cannot follow the default editable hook. Strict mode links each file, so a new file needs a new install.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --config-settings editable_mode=strict --editable
STATE = $(shell { pwd; cat pyproject.toml; find $(SOURCES) -type f ! -name '*.pyc' | sort; } | cksum)
is_current = [ -d build ] && [ "$(STATE)" = "$$(cat $(VENV)/$(1) 2>/dev/null)" ]

# The command alone, with no extra.
command: $(BIN)/python
	@$(call is_current,command) || { echo "Installing into $(VENV)"; $(INSTALL) . && echo "$(STATE)" > $(VENV)/command; }

# The encoder's libraries come late to each new Python.
install: $(BIN)/python
	@$(call is_current,installed) || { echo "Installing into $(VENV)"; \
		$(INSTALL) '.[dev,semantic]' || { \
			echo "Trying without the extra 'semantic'. Its tests will be skipped."; $(INSTALL) '.[dev]'; \
		} && echo "$(STATE)" | tee $(VENV)/command > $(VENV)/installed; }

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

clean:
	rm -rf $(VENV) build dist *.egg-info
