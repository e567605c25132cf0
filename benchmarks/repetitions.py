"""Show, by seeded simulation, how well the 95% interval holds when cells stop early.

    .venv/bin/python benchmarks/repetitions.py [--study DIR]

DIR holds the unpacked samples of the 2016 isolation study. Exits with 1 if their replay misses its target.
"""

from __future__ import annotations

import argparse
import random
import statistics
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import suribench
from suribench.stopping import Rule, interval_rank

RULE, MOST = Rule(least=6, precision=0.02), 40
CELLS, ORDERS = 4000, 1000
# Each has the median 1.
NOISES: dict[str, Callable[[random.Random], float]] = {
    "normal, deviation 0.5%": lambda dice: dice.gauss(1, 0.005),
    "normal, deviation 1%": lambda dice: dice.gauss(1, 0.01),
    "normal, deviation 2%": lambda dice: dice.gauss(1, 0.02),
    "normal, deviation 3%": lambda dice: dice.gauss(1, 0.03),
    "normal, deviation 5%": lambda dice: dice.gauss(1, 0.05),
    "skewed: log-normal, mean loss 3%": lambda dice: 1 - 0.02 * (dice.lognormvariate(0, 0.9) - 1),
    "1%, and a tenth of trials 20% off": lambda dice: dice.gauss(1, 0.2 if dice.random() < 0.1 else 0.01),
    "two modes, 6% apart": lambda dice: dice.gauss(dice.choice((0.97, 1.03)), 0.005),
}


def until_precise(values: Iterable[float]) -> list[float]:
    trials = []
    for value in values:
        trials.append({"decoded": value})
        if RULE.is_met(trials):
            break
    return sorted(trial["decoded"] for trial in trials)


def covers(ordered: list[float]) -> bool:
    rank = interval_rank(len(ordered))
    return ordered[rank - 1] <= 1 <= ordered[-rank]


def simulate() -> Iterator[str]:
    yield "| Noise | Mean trials | Interval holds the true median | Stopped early and over 2% off |"
    yield "|---|--:|--:|--:|"
    for name, noise in NOISES.items():
        dice = random.Random(name)
        cells = [until_precise(islice(iter(lambda: noise(dice), None), MOST)) for __ in range(CELLS)]  # noqa: B023
        held = statistics.fmean(map(covers, cells))
        off = statistics.fmean(len(c) < MOST and abs(statistics.median(c) - 1) > RULE.precision for c in cells)
        yield f"| {name} | {statistics.fmean(map(len, cells)):.1f} | {held:.1%} | {off:.1%} |"


def replay(study: Path) -> tuple[str, bool]:
    """Each order shuffles every cell's samples. A cell that never gets precise uses them all."""
    cells = [list(samples) for __, samples in suribench.load(study).trials.groupby(["setup", "load"])["decoded"]]
    dice, counts, errors = random.Random(1), [], []
    for __ in range(ORDERS):
        taken = [until_precise(dice.sample(cell, len(cell))) for cell in cells]
        counts.append(sum(map(len, taken)))
        errors.append(
            max(abs(statistics.median(t) / statistics.median(c) - 1) for t, c in zip(taken, cells, strict=True))
        )
    total, missed = sum(map(len, cells)), sum(error > RULE.precision for error in errors)
    text = (
        f"Adaptive repetitions at 2%, in {ORDERS:,} orders of the study: {min(counts)} to {max(counts)} of {total} "
        f"trials (median {statistics.median(counts):.0f}); the worst median of decoded is {max(errors):.2%} off, "
        f"and {missed} orders have one over 2%"
    )
    return text, max(counts) <= total / 2 and not missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--study", type=Path)
    study = parser.parse_args().study
    for line in simulate():
        print(line, flush=True)
    text, met = replay(study) if study else ("", True)
    print(text)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
