"""Measure what users wait for in a sweep, on an embedded lab of the benchmark's own.

    .venv/bin/python benchmarks/sweep.py [--data DIR] [--trials N] [--lab NAME] [PART ...]

Needs root or sudo, and an otherwise idle machine. DIR holds study-2016.tar.gz. Exits with 1 if a figure misses its
target.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from repetitions import replay
from suribench.record import Trial
from suribench.store import read_trials

ROOT = Path(__file__).resolve().parents[1]
PLAYBOOK = Path(sys.executable).with_name("ansible-playbook")
SHORT = "{pps: 2000, duration: 0.1}"
# The trials whose mean cost stands for one place in a sweep. With their batches' costs, eight make a period.
SPAN = 8

# What was measured, and whether it meets its target.
Figures = Iterator[tuple[str, bool]]


class Run(NamedTuple):
    began: float
    seconds: float
    # In the order in which they ran.
    trials: list[Trial]


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch

    def command(self, playbook: str, pairs: int = 1, **variables: Any) -> list[str]:
        extra = json.dumps({"embedded_lab_name": self.options.lab, **variables}, default=str)
        return [str(PLAYBOOK), "-i", "inventory/two-pairs" if pairs > 1 else "inventory", playbook, "-e", extra]

    def play(self, playbook: str, pairs: int = 1, **variables: Any) -> float:
        began = time.monotonic()
        command = self.command(playbook, pairs, **variables)
        done = subprocess.run(command, check=False, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        return time.monotonic() - began

    def files(self, name: str, matrix: str, repetitions: int) -> dict[str, Path]:
        (self.scratch / f"{name}.yml").write_text(f"repetitions: {repetitions}\nmatrix: {matrix}\n")
        return {"matrix": self.scratch / f"{name}.yml", "results": self.scratch / name}

    def sweep(self, name: str, matrix: str, repetitions: int, pairs: int = 1, **variables: Any) -> Run:
        began = time.time()
        seconds = self.play("sweep.yml", pairs, **self.files(name, matrix, repetitions), **variables)
        return Run(began, seconds, sorted(read_trials(self.scratch / name), key=started))


def started(trial: Trial) -> float:
    return datetime.fromisoformat(str(trial.started)).timestamp()


def busy_s(trial: Trial) -> float:
    return sum(trial.measures.get(name) or 0 for name in ("start_s", "traffic_s", "stop_s"))


def own_costs(trials: list[Trial]) -> list[float]:
    """From one engine's launch to the next one's, less the engine's start, the traffic and the engine's stop."""
    return [started(later) - started(trial) - busy_s(trial) for trial, later in pairwise(trials)]


def provisioning(bench: Bench) -> Figures:
    bench.play("playbooks/lab_down.yml")
    yield f"Booting two bare pairs from the cached image: {bench.play('playbooks/lab_up.yml', 2):.1f} s", True
    yield f"Provisioning them: {bench.play('playbooks/provision.yml', 2):.1f} s", True
    yield f"Provisioning one pair with nothing to do: {bench.play('playbooks/provision.yml'):.1f} s", True


def first_trial(bench: Bench) -> Figures:
    """The first of the runs also stages the trace and the rules."""
    runs = [bench.sweep(f"first-{number}", SHORT, 1) for number in range(3)]
    seconds = statistics.median(started(run.trials[0]) - run.began for run in runs)
    yield f"From the command to the first trial: {seconds:.1f} s (target 10 s)", seconds <= 10
    yield f"A sweep with nothing to do, report included: {bench.sweep('first-0', SHORT, 1).seconds:.1f} s", True


def per_trial(bench: Bench) -> Figures:
    count = bench.options.trials
    costs = own_costs(bench.sweep("many", SHORT, count + 1).trials)
    early, late = statistics.fmean(costs[10 - SPAN // 2 : 10 + SPAN // 2]), statistics.fmean(costs[-SPAN:])
    yield f"Own cost per trial: {statistics.fmean(costs):.2f} s (target 1.0 s)", statistics.fmean(costs) <= 1
    yield f"Around trial 10: {early:.2f} s; up to trial {count}: {late:.2f} s", late <= 1.15 * early


def two_pairs(bench: Bench) -> Figures:
    """From the first engine's launch to the last one's stop, since a sweep's fixed costs vanish in a long one."""
    runs = [bench.sweep(f"pairs-{pairs}", "{pps: [1000, 2000], duration: 2}", 4, pairs) for pairs in (1, 2)]
    one, two = (max(started(t) + busy_s(t) for t in run.trials) - started(run.trials[0]) for run in runs)
    whole = f"the whole commands take {runs[0].seconds:.0f} s and {runs[1].seconds:.0f} s"
    yield f"Two pairs against one, over 8 trials: {one / two:.2f} times as fast (target 1.7); {whole}", one / two >= 1.7


def large_matrix(bench: Bench) -> Figures:
    matrix = f"{{pps: {list(range(1000, 1100))}, duration: {list(range(1, 11))}}}"
    command, began, marks = bench.command("sweep.yml", **bench.files("large", matrix, 10)), time.time(), {}
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            marks.setdefault(line[:4], time.time() - began)
            if line.startswith("["):
                process.terminate()
                break
    first = started(read_trials(bench.scratch / "large")[0]) - began
    yield f"10,000 trials in 1,000 cells: planned after {marks['Plan']:.1f} s, first trial after {first:.1f} s", True


def large_logs(bench: Bench) -> Figures:
    (bench.scratch / "all.rules").write_text('alert tcp any any -> any any (msg:"Each packet"; dsize:>0; sid:1;)\n')
    matrix = "{pps: 10000, duration: 8, base_config: stock, rules: all.rules}"
    run = bench.sweep("logs", matrix, 2)
    fetched = sum(file.stat().st_size for file in (bench.scratch / "logs" / "trials" / run.trials[0].id).iterdir())
    alerts = f"{run.trials[0].measures.get('alerts') or 0:,.0f} alerts ({fetched / 1e6:.0f} MB fetched)"
    yield f"Own cost of a trial whose stock configuration logs {alerts}: {own_costs(run.trials)[0]:.1f} s", True


def adaptive(bench: Bench) -> Figures:
    archive = bench.options.data / "study-2016.tar.gz"
    if not archive.exists():
        print(f"skipped adaptive, which needs {archive}")
        return
    subprocess.run(["tar", "-xf", archive, "-C", bench.scratch], check=True)
    yield replay(bench.scratch / "study-2016")


ALL = (provisioning, first_trial, per_trial, two_pairs, large_matrix, large_logs, adaptive)
PARTS = {part.__name__: part for part in ALL}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="the reference data")
    parser.add_argument("--trials", type=int, default=200, help="for per_trial (default: 200; at least 16)")
    parser.add_argument("--lab", default="bench", help="the lab's name; the part provisioning replaces that lab")
    parser.add_argument("--keep", action="store_true", help="leave the lab up")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    parts, missed = [part for name, part in PARTS.items() if name in (options.parts or PARTS)], False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        try:
            if provisioning not in parts and parts != [adaptive]:
                bench.play("playbooks/provision.yml", 2)
            for part in parts:
                for figure, met in part(bench):
                    print(f"{'ok    ' if met else 'MISSED'} {figure}", flush=True)
                    missed |= not met
        finally:
            if not options.keep and parts != [adaptive]:
                bench.play("playbooks/lab_down.yml")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
