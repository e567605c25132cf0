"""Measure how fast `suribench summarize` is, and how often `compare` raises a false alarm.

    .venv/bin/python benchmarks/summarize.py [--study DIR] [--outputs DIR] [PART ...]

Trials are copies of the unpacked reference logs where those are given, and made up otherwise. Needs jq, and 2 GB in
the temporary folder. Exits with 1 if a figure misses its target.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import suribench
from suribench.logs import trial_from_logs
from suribench.store import write_trial

RUNS = 3
TRIALS = 1300
REPETITIONS = 30
EVE_BYTES = 10**9
EVENTS_PER_STATS_RECORD = 5000
HALVES = 1000

# What was measured, and whether it meets its target.
Figures = Iterator[tuple[str, bool]]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(*command: str | Path) -> Cost:
    """The median time and the highest peak memory of a few runs."""
    runs = []
    for __ in range(RUNS):
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        __, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed")
        runs.append(Cost(time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6))
    return Cost(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))


def summarize(folder: Path) -> Cost:
    return cost(sys.executable, "-m", "suribench", "summarize", folder)


def eve_line(kind: str, **fields: object) -> str:
    event = {"timestamp": "2024-01-01T00:00:00.000000+0000", "event_type": kind, **fields}
    return json.dumps(event, separators=(",", ":")) + "\n"


def stats_line(uptime: int, rate: int, other_counters: int = 0) -> str:
    packets = uptime * rate
    others = {f"counter_{number}": uptime for number in range(other_counters)}
    decoder = {"pkts": packets, "bytes": 800 * packets, "event": others}
    capture = {"kernel_packets": packets + uptime, "kernel_drops": uptime}
    return eve_line("stats", stats={"uptime": uptime, "capture": capture, "decoder": decoder})


def samples(reference: Path | None, scratch: Path) -> list[Path]:
    if reference:
        return sorted(log.parent.resolve() for log in reference.rglob("eve.json"))
    folders = [scratch / f"sample-{number}" for number in range(100)]
    for rate, folder in enumerate(folders, start=10_000):
        folder.mkdir()
        (folder / "eve.json").write_text("".join(stats_line(uptime, rate) for uptime in range(44)))
    return folders


def lay_out(root: Path, originals: list[Path], count: int) -> Path:
    for number, original in enumerate(islice(cycle(originals), count)):
        cell, repetition = divmod(number, REPETITIONS)
        folder = root / f"load={cell % 3 + 1}/variant={cell // 3}/repetition={repetition}"
        shutil.copytree(original, folder)
    return root


def many_trials(options: argparse.Namespace, scratch: Path) -> Figures:
    originals = samples(options.study, scratch)
    few, many = (summarize(lay_out(scratch / str(count), originals, count)) for count in (TRIALS, 10 * TRIALS))
    yield f"{TRIALS:,} trials: {few.seconds:.1f} s", few.seconds <= 10
    ratio = many.seconds / few.seconds
    yield f"{10 * TRIALS:,} trials: {many.seconds:.1f} s, {ratio:.1f} times as long", ratio <= 12


def full_logs(options: argparse.Namespace, scratch: Path) -> Figures:
    """Logs with every counter of every thread, raw and then as a sweep stores them."""
    root = lay_out(scratch / "raw", samples(options.outputs, scratch), TRIALS)
    size = sum(log.stat().st_size for log in root.rglob("eve.json"))
    raw = summarize(root)
    yield f"{TRIALS:,} trials with {size / 1e6:.0f} MB of eve.json: {raw.seconds:.1f} s", raw.seconds <= 10
    for folder in list(root.glob("*/*/*/")):
        factors = dict(name.split("=") for name in folder.parts[-3:-1])
        write_trial(trial_from_logs(folder, str(folder.relative_to(root)), factors), folder)
    stored = summarize(root)
    yield f"the same from trial.json: {stored.seconds:.1f} s", stored.seconds <= 10


def large_eve(__: argparse.Namespace, scratch: Path) -> Figures:
    ends = {"src_ip": "198.18.0.11", "src_port": 20310, "dest_ip": "198.19.0.104", "dest_port": 80, "proto": "TCP"}
    flow = {"pkts_toserver": 4, "pkts_toclient": 4, "bytes_toserver": 259, "bytes_toclient": 3058, "state": "closed"}
    http = {"hostname": "lab.example", "http_user_agent": "Mozilla/5.0 (X11; Linux x86_64)", "status": 200}
    events = "".join(
        eve_line("http", flow_id=n, in_iface="rx0", **ends, http=http | {"url": f"/stats/{n}"}, flow=flow)
        for n in range(EVENTS_PER_STATS_RECORD)
    )
    with (scratch / "eve.json").open("w") as log:
        for uptime in range(EVE_BYTES // len(events) + 1):
            log.write(events + stats_line(uptime, 10_000, other_counters=1000))
    ours, jq = summarize(scratch), cost("jq", "-c", 'select(.event_type == "stats")', scratch / "eve.json")
    yield f"1 GB eve.json: {ours.megabytes:.0f} MB of memory", ours.megabytes <= 300
    ratio = jq.seconds / ours.seconds
    yield f"1 GB eve.json: {ours.seconds:.1f} s; jq takes {jq.seconds:.1f} s, {ratio:.1f} times as long", ratio >= 8


def false_alarms(options: argparse.Namespace, scratch: Path) -> Figures:
    if not options.study:
        print("skipped false_alarms, which needs --study")
        return
    shuffle, outcomes = random.Random(1).shuffle, Counter[int]()
    for __ in range(HALVES):
        for cell in sorted(options.study.glob("*/*/")):
            trials = sorted(cell.iterdir())
            shuffle(trials)
            for position, trial in enumerate(trials):
                link = scratch / "ab"[position % 2] / trial.relative_to(options.study)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(trial.resolve())
        outcomes[suribench.compare(scratch / "a", scratch / "b").outcome] += 1
        for half in "ab":
            shutil.rmtree(scratch / half)
    text = f"{HALVES:,} random halves: {outcomes[1]} false alarms, {outcomes[3]} undecided, {outcomes[0]} passed"
    yield text, outcomes[1] <= 0.05 * HALVES


PARTS = {part.__name__: part for part in (many_trials, full_logs, large_eve, false_alarms)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--study", type=Path, help="study-2016, unpacked")
    parser.add_argument("--outputs", type=Path, help="suricata-outputs, unpacked")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    missed = False
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            for figure, met in PARTS[name](options, Path(scratch)):
                print(f"{'ok    ' if met else 'MISSED'} {figure}", flush=True)
                missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
