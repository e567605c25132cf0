"""Measure how time and memory grow with each kind of input, and how soon one past its limit is refused.

    .venv/bin/python benchmarks/limits.py [PART ...]

Prints the figures of "Large inputs" in docs/reference/figures.md. Each input is read by a new process.
Needs 1 GB in the temporary folder.
"""

from __future__ import annotations

import gzip
import json
import multiprocessing
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "collections"), str(ROOT / "tests")]

from analysis.samples import counters, eve_record, stats_record  # noqa: E402
from ansible_collections.suribench.lab.analysis.suribench import record  # noqa: E402
from ansible_collections.suribench.lab.analysis.suribench.logs import read_counters  # noqa: E402
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError  # noqa: E402
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.file import read_matrix  # noqa: E402
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.rules import prepare_rules  # noqa: E402
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.trace import prepare_trace  # noqa: E402
from packet_samples import ethernet, ip, pcap  # noqa: E402

MIB = 1 << 20
Content = Iterable[bytes]


class Part(NamedTuple):
    unit: str
    sizes: tuple[int, ...]
    file: str
    make: Callable[[int], Content]


def matrix(cells: int) -> Content:
    """With an include entry for every hundred cells."""
    rates = list(range(1, cells // 100 + 1))
    entries = [{"pps": rate, "loops": 2} for rate in rates]
    yield json.dumps({"matrix": {"load": list(range(1, 101)), "pps": rates, "include": entries}}).encode()


def aliases(levels: int) -> Content:
    yield b"a0: &a0 [x]\n"
    yield from (f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n".encode() for n in range(levels))


def capture(mib: int) -> Iterator[bytes]:
    content = pcap([ethernet(ip(f"198.18.0.{n % 250 + 1}", data=bytes(966))) for n in range(1024)])
    yield content[:24]
    yield from repeat(content[24:], mib)


def rules(mib: int) -> Content:
    rule = 'alert tcp any any -> any any (content:"{:0460x}"; sid:1;)\n'
    return (rule.format(number).encode() for number in range(mib * 2048))


def stats_log(mib: int) -> Content:
    others = {f"decoder.event.number_{number}": 1 for number in range(200)}
    one = stats_record(1, counters(1, **others)).encode()
    return repeat(one, mib * MIB // len(one))


def long_line(mib: int) -> Content:
    return [b'{"payload":"', *repeat(b"x" * MIB, mib), b'"}\n', eve_record(1, counters(1)).encode()]


def zeros(gib: int) -> Content:
    return repeat(gzip.compress(bytes(64 * MIB)), 16 * gib)


PARTS = {
    "matrix": Part("cells", (1000, 10_000, 100_000, 1_000_000), "matrix.yml", matrix),
    "aliases": Part("levels", (30,), "matrix.yml", aliases),
    "capture": Part("MiB", (8, 64, 512), "trace", capture),
    "gzipped-capture": Part("GiB of zeros", (100,), "trace", zeros),
    "rules": Part("MiB", (2, 20, 200), "rules", rules),
    "gzipped-rules": Part("GiB of zeros", (100,), "rules", zeros),
    "stats.log": Part("MiB", (8, 64, 512), "stats.log", stats_log),
    "eve-line": Part("MiB", (6, 60), "eve.json", long_line),
    "gzipped-eve": Part("GiB of zeros", (100,), "eve.json.gz", zeros),
}
READERS: dict[str, Callable[[Path], object]] = {
    "matrix.yml": read_matrix,
    "trace": lambda path: prepare_trace(path, path.with_name("cache")),
    "rules": lambda path: prepare_rules(path, path.with_name("cache")),
}


def peak_mib() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) >> 10


def measure(path: Path) -> str:
    """CPU time, and the memory beyond what the process had at its start."""
    before, began, outcome = peak_mib(), time.process_time(), ""
    try:
        READERS.get(path.name, read_counters)(path)
    except (InputError, record.InputError) as error:
        if "limit" not in str(error):
            raise
        outcome = "refused after "
    return f"{outcome}{time.process_time() - began:.2f} s, {peak_mib() - before} MiB"


def main() -> None:
    for name in sys.argv[1:] or PARTS:
        part = PARTS[name]
        for size in part.sizes:
            with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1) as process:
                path = Path(folder, part.file)
                with path.open("wb") as file:
                    file.writelines(part.make(size))
                print(f"{name}, {size:,} {part.unit}: {process.apply(measure, [path])}", flush=True)


if __name__ == "__main__":
    main()
