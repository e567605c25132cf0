# The figures of docs/reference/figures.md, measured on the embedded lab. Run it on a machine with nothing else to do.
# `make bench-search PARTS=tuning` runs one part.

.PHONY: bench bench-search bench-sweep bench-sender

# A missed target fails its own benchmark, and must not hide the others' figures.
bench:
	$(MAKE) --keep-going bench-search bench-sweep bench-sender

bench-search: .venv/.installed .venv-bench/.installed
	$(WITH_PASSWORD) $(BIN)/python benchmarks/search.py $(PARTS)

bench-sweep: .venv/.installed
	$(WITH_PASSWORD) $(BIN)/python benchmarks/sweep.py $(PARTS)

bench-sender: .venv/.installed
	$(WITH_PASSWORD) $(BIN)/python benchmarks/sender.py

# NPF is only ever run as a program, from an environment of its own.
.venv-bench/.installed: requirements-bench.txt .venv/.installed
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --requirement requirements-bench.txt
	@touch $@
