"""Measure the sender's memory over a long trial, and its ceiling beside that of tcpreplay with a preloaded file.

    .venv/bin/python benchmarks/sender.py [--trace FILE] [--rounds N]

Uses the embedded lab, on a machine with nothing else to do. Exits with 1 if a figure misses its target.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path
from statistics import median

from driving import Figures, on_host, play
from suribench.store import read_trials

PPS, SECONDS = 50_000, (3, 30)
# The allocator's own variation.
SAME_MEMORY = 1.05
NO_FASTER_PPS = 20_000


def memory(factors: dict[str, str], scratch: Path) -> Figures:
    play(
        "sweep.yml", {"repetitions": 1, "matrix": {**factors, "pps": PPS, "duration": list(SECONDS)}}, scratch / "long"
    )
    peaks = {}
    for trial in read_trials(scratch / "long"):
        lines = (scratch / "long/trials" / trial.id / "sender-monitor.jsonl").read_text().splitlines()
        kib = max(sum(process["peak_kib"] for process in json.loads(line)["processes"]) for line in lines)
        peaks[trial.factors["duration"]] = kib / 1024
    short, long = (peaks[seconds] for seconds in SECONDS)
    text = f"{short:.0f} MiB for {SECONDS[0]} s, and {long:.0f} MiB for {SECONDS[1]} s"
    yield f"the sender's memory at {PPS:,} packets/s: {text}", long <= SAME_MEMORY * short


def ceiling(factors: dict[str, str], scratch: Path, rounds: int) -> Figures:
    # A search begins by finding the ceiling. The rest of it is kept short.
    limits = {"min_pps": NO_FASTER_PPS // 2, "max_pps": NO_FASTER_PPS, "resolution": "50%", "probe_s": 1}
    fed, preloaded = [], []
    for number in range(rounds):
        play(
            "playbooks/search.yml",
            {"search": limits, "matrix": {**factors, "load": 1}},
            results := scratch / f"{number}",
        )
        found = [t for t in read_trials(results) if t.probe["kind"] == "ceiling" and t.status == "ok"][-1]
        fed.append(found.measures["achieved_pps"] or 0)
        trace = json.loads((results / "trials" / found.id / "asked.json").read_text())["traffic"]["stream"]["trace"]
        summary = on_host(
            "sender",
            "taskset --cpu-list 1 nice -n -20 tcpreplay --intf1=tx0 --preload-pcap --no-flow-stats --topspeed "
            f"--loop=10000 --duration=1 /var/lib/suribench/traces/{trace}",
        )
        preloaded.append(float(re.findall(r"([\d.]+) pps", summary)[0]))
    ours, theirs = median(fed), median(preloaded)
    text = f"{ours:,.0f} packets/s, which is {ours / theirs:.2f} of {theirs:,.0f} from a preloaded file"
    yield f"the ceiling of one replay: {text}", ours >= 0.8 * theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trace", type=Path, help="a capture in 198.18.0.0/15 (default: the built-in trace)")
    parser.add_argument("--rounds", type=int, default=3, help="ceilings of each kind, in turn (default: 3)")
    options = parser.parse_args()
    factors = {"trace": str(options.trace.absolute())} if options.trace else {}
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for part in (ceiling(factors, Path(folder), options.rounds), memory(factors, Path(folder))):
            for figure, met in part:
                print(f"{'ok    ' if met else 'MISSED'} {figure}", flush=True)
                missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
