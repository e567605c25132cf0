# The collection and the package as users install them; see docs/contributing/testing.md.

.PHONY: test-install test-sanity

# NEWEST_PYTHON names the Python for the newest ansible-core, where tests/install/find-python finds none.
test-install: .venv/.test-tools
	@command -v git >/dev/null || { $(APT_INSTALL) git; }
	python=$${NEWEST_PYTHON:-$$(tests/install/find-python)} && \
		$(WITH_PASSWORD) NEWEST_PYTHON=$$python $(BIN)/pytest -q tests/install

test-sanity: .venv/.installed
	@command -v git >/dev/null && command -v shellcheck >/dev/null || { $(APT_INSTALL) git shellcheck; }
	tests/sanity/run --python $$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_python_version())')
