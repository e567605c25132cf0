"""What goes wrong in only some trials, and so moves no median: crashes, a lack of memory, heavy loss.

Each is given as the percentage of the trials that had it.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import comb
from typing import NamedTuple

import numpy as np

from ..cells.cell import Cell
from ..record import Trial
from ..stats import quantile

OUT_OF_MEMORY, CRASHES, HEAVY_LOSS, HIDDEN_SHORTFALL = "out_of_memory", "crashes", "heavy_loss", "hidden_shortfall"
# The accepted risks, over all these tests together, that noise reads as a regression, and that it withholds a pass.
ALARM, SUSPICION = 0.01, 0.05
# Loss is heavy if it exceeds most baseline trials' by this many points and this many interquartile ranges.
HEAVY_POINTS, HEAVY_RANGES = 5, 3
# Even one trial withholds a pass if it lost this many points more than any of the baseline.
SHOCKING_POINTS = 10


class _Tally(NamedTuple):
    cell: str
    measure: str
    hit: tuple[int, int]
    trials: tuple[int, int]
    # Whether what happened is too bad to pass for noise, however rarely it did.
    is_grave: bool = False

    @property
    def percents(self) -> tuple[float, ...]:
        return tuple(100 * hit / trials for hit, trials in zip(self.hit, self.trials, strict=True))

    @property
    def p(self) -> float:
        """Fisher's exact test, for the run that had the incident more often."""
        worse = self.percents[1] > self.percents[0]
        own, others, hits = self.trials[worse], self.trials[not worse], sum(self.hit)
        ways = sum(comb(own, count) * comb(others, hits - count) for count in range(self.hit[worse], hits + 1))
        return ways / comb(own + others, hits)

    def verdict(self, tests: int) -> str:
        before, after = self.percents
        if after > before and self.p * tests <= ALARM:
            return "regression"
        if not before and self.hit[1] >= {OUT_OF_MEMORY: 1, CRASHES: 2}.get(self.measure, np.inf):
            return "regression"
        if self.measure == CRASHES and after:
            return "crashed"
        if self.is_grave or (after > before and self.p * tests <= SUSPICION):
            return "too few trials"
        if after < before and self.p * tests <= SUSPICION:
            return "better"
        return "same" if after == before else "within noise"


def incident_rows(pairs: dict[str, tuple[Cell, Cell]]) -> list[tuple[object, ...]]:
    tallies = [
        tally for name, pair in pairs.items() for tally in _tallies(name, *pair) if any(tally.hit) and all(tally.trials)
    ]
    return [(t.cell, t.measure, *t.percents, *t.trials, t.p, t.verdict(len(tallies))) for t in tallies]


def _tallies(name: str, old: Cell, new: Cell) -> Iterator[_Tally]:
    yield _Tally(name, CRASHES, (old.crashes, new.crashes), (old.engine_runs, new.engine_runs))
    if old.searches:
        return
    starves_more = new.out_of_memory * old.results > old.out_of_memory * new.results
    yield _Tally(name, OUT_OF_MEMORY, (old.out_of_memory, new.out_of_memory), (old.results, new.results), starves_more)
    if not old.trials or not new.trials or old.offline:
        return
    trials = len(old.trials), len(new.trials)
    before, after = _losses(old, old, new), _losses(new, old, new)
    upper, spread = quantile(before, 0.75), quantile(before, 0.75) - quantile(before, 0.25)
    heavy = upper + max(HEAVY_POINTS, HEAVY_RANGES * spread)
    worst = before[-1] + SHOCKING_POINTS
    is_grave = bool(after[-1] > worst)
    heavy = min(heavy, worst) if is_grave else heavy
    # The median's own test sees what happens to every trial.
    if after[0] <= heavy:
        yield _Tally(name, HEAVY_LOSS, (int((before > heavy).sum()), int((after > heavy).sum())), trials, is_grave)
    if not (old.median("dropped", 0) or new.median("dropped", 0)):
        hidden = sum(map(_hides_shortfall, old.trials)), sum(map(_hides_shortfall, new.trials))
        yield _Tally(name, HIDDEN_SHORTFALL, hidden, trials, is_grave=not hidden[0] and 2 * hidden[1] >= trials[1])


def _losses(cell: Cell, baseline: Cell, candidate: Cell) -> np.ndarray:
    """Each trial's loss in percent, sorted. Without the sender's count, it is a share of what the baseline saw."""
    if baseline.knows("loss_percent") and candidate.knows("loss_percent"):
        return cell.sample("loss_percent")
    seen = baseline.median("decoded", 0) + baseline.median("dropped", 0)
    return 100 - 100 * cell.sample("decoded")[::-1] / (seen or np.inf)


def _hides_shortfall(trial: Trial) -> bool:
    return bool(trial.shortfalls) and "loss" not in trial.shortfalls
