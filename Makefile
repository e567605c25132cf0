# `make sweep` and `make test` do all the set-up on a fresh Debian or Ubuntu machine.

SHELL := bash
# Ansible runs faster on a distribution's optimized Python than on one that pyenv has compiled.
PYTHON ?= $(shell /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo /usr/bin/)python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
# Ansible's tasks have no terminal, so a password that sudo remembers does not reach them.
ASK_PASSWORD = $(if $(SUDO),$(shell sudo -kn true 2>/dev/null || echo --ask-become-pass))
PLAYBOOK = $(BIN)/ansible-playbook $(ASK_PASSWORD)
# The tests run many playbooks, so they ask once.
WITH_PASSWORD = $(if $(ASK_PASSWORD),read -rsp 'sudo password: ' ANSIBLE_BECOME_PASS && echo && export ANSIBLE_BECOME_PASS &&)
APT_INSTALL = apt_install() { \
	command -v apt-get >/dev/null || { echo "This system has no apt-get. Install $$* yourself, and run make again."; exit 1; }; \
	$(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$$@"; \
	}; apt_install
# This machine's sudo says nothing about other hosts.
USES_EMBEDDED_LAB = $(if $(filter -i% --inventory%,$(ARGS)),$(shell grep -rls embedded_lab /dev/null $(wildcard $(ARGS))),yes)

.NOTPARALLEL:
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: venv sweep lab-down test lint test-unit test-without-data test-lab test-big-lab test-faults test-vagrant lab-images

# ARGS go to ansible-playbook, as in: make sweep ARGS="-e matrix=septun"
sweep: .venv/.installed
	$(if $(USES_EMBEDDED_LAB),$(PLAYBOOK),$(BIN)/ansible-playbook) sweep.yml $(ARGS)

# All that a controller needs to drive other hosts, on any Linux or on macOS.
venv: .venv/.installed

lab-down: .venv/.installed
	$(PLAYBOOK) playbooks/lab_down.yml

# The lab tests that `make test` runs, by their markers. docs/contributing/testing.md describes the targets.
TESTS = not big_lab and not all_faults

test: .venv/.test-tools
	tests/overlap '$(MAKE) --keep-going lint test-unit' '$(MAKE) test-lab'

lint: .venv/.test-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/ansible-lint

test-unit: .venv/.test-tools
	$(BIN)/pytest -q tests/unit tests/analysis

# As in a clone that has no reference data beside it. The other quick tests never look for it.
test-without-data: .venv/.test-tools
	REFERENCE_DATA=/nonexistent $(BIN)/pytest -q $$(grep -rlw shared_data tests/unit tests/analysis --include='test_*.py')

test-lab: .venv/.test-tools
	$(WITH_PASSWORD) $(BIN)/pytest -q tests/lab -m "$(TESTS)"

test-big-lab: .venv/.test-tools
	$(WITH_PASSWORD) $(BIN)/pytest -q tests/lab -m "big_lab and not all_faults"

# Starts no lab, so CI runs it beside the lab tests.
lab-images: .venv/.installed
	$(PLAYBOOK) tests/lab/images.yml

# All fifty, of which test-big-lab runs three. SEED=N draws other moments.
test-faults: .venv/.test-tools
	$(WITH_PASSWORD) $(BIN)/pytest -q tests/lab/test_faults.py tests/lab/test_random_faults.py

# The tests need fresh guests, so this replaces a Vagrant lab that is up. After a failure it stays, to be looked at.
test-vagrant: .venv/.test-tools vagrant-down vagrant-up
	$(WITH_PASSWORD) $(BIN)/pytest -q --exitfirst tests/vagrant
	$(MAKE) vagrant-down

.venv/.installed: requirements.txt analysis/pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) or sys.version_info[3] != "final")' || { \
		echo "suribench needs a final release of Python 3.11 or later, and $(PYTHON) is $$($(PYTHON) -V 2>&1)."; \
		echo "Ubuntu 22.04 has none. There, take python3.12 from ppa:deadsnakes/ppa, or from: uv python install 3.12"; \
		echo "Then run: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { $(APT_INSTALL) $(notdir $(PYTHON))-venv; }
	@command -v ssh >/dev/null || { $(APT_INSTALL) openssh-client; }
	[ -x $(BIN)/python ] || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable analysis
	@touch $@

.venv/.test-tools: .venv/.installed requirements-test.txt
	@command -v chromium >/dev/null && command -v chromedriver >/dev/null || { $(APT_INSTALL) chromium chromium-driver; }
	$(BIN)/pip install --quiet --requirement requirements-test.txt
	@touch $@

include install.mk
include vagrant.mk
include bench.mk
