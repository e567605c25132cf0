"""The tests between the cells of two sweeps, and their verdicts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb, nan
from typing import NamedTuple

import numpy as np

from ..cells.cell import BACKLOG, Cell
from ..cells.effects import MORE_IS_BETTER, SmallestEffect, all_know, has_runtime, worsening
from ..stats import ALPHA, holm_cutoff, p_exceeds
from ..stopping import ENOUGH_TRIALS

# The chance, shared among all tests, that noise alone looks enough like a regression to withhold a pass.
SUSPICION = 0.1
# A rise in loss of this many points is not dismissed once it has this p-value, however many tests there are.
LARGE_LOSS_POINTS, LARGE_LOSS_P = 5, 0.025
# A change of this many times the range of the baseline's trials is never dismissed as noise.
LARGE_RANGES = 2


class _Cutoffs(NamedTuple):
    """The largest p-values that count."""

    worse: float
    better: float
    suspicious: float


@dataclass(eq=False)
class _Test:
    name: str
    measure: str
    baseline: Cell
    candidate: Cell
    p_worse: float = 1
    p_better: float = 1

    def __post_init__(self) -> None:
        self.samples = [self.baseline.sample(self.measure), self.candidate.sample(self.measure)]
        self.trials = min(map(len, self.samples))
        if self.trials:
            p = p_exceeds(self.samples)
            self.p_worse, self.p_better = (p[1, 0], p[0, 1]) if self.measure in MORE_IS_BETTER else (p[0, 1], p[1, 0])

    def could_matter(self, effect: SmallestEffect) -> bool:
        """Whether the values spread enough to matter. It ignores their run, so skipping tests adds no false alarms."""
        floor = effect.floor(self.measure, self.baseline)
        return self.trials > 0 and float(np.ptp(np.concatenate(self.samples))) > floor

    @property
    def smallest_p(self) -> float:
        """The smallest p-value possible: that of two samples which do not overlap."""
        return 1 / comb(sum(map(len, self.samples)), self.trials)

    def verdict(self, effect: SmallestEffect, cutoffs: _Cutoffs) -> str:
        if not self.trials:
            return "too few trials"
        change = worsening(self.measure, self.baseline, self.candidate)
        smallest = effect.of(self.measure, self.baseline)
        if self.measure == "alerts" and not any(map(np.ptp, self.samples)):
            smallest = 0  # a count that never varies has lost a detection if it falls by one
        if change > smallest and self.p_worse <= cutoffs.worse:
            return "regression"
        if -change > smallest and self.p_better <= cutoffs.better:
            return "more alerts" if self.measure == "alerts" else "better"
        suspicious = change > smallest and (
            self.p_worse <= max(cutoffs.suspicious, self.smallest_p)
            or (self.measure == "loss_percent" and change > LARGE_LOSS_POINTS and self.p_worse <= LARGE_LOSS_P)
            or change > LARGE_RANGES * np.ptp(self.samples[0])
        )
        if self.trials < ENOUGH_TRIALS or suspicious:
            return "too few trials"
        return "within noise" if abs(change) > smallest else "same"


def sweep_rows(pairs: dict[str, tuple[Cell, Cell]], effect: SmallestEffect) -> list[tuple[object, ...]]:
    tests = [test for name, pair in pairs.items() for test in _tests(name, *pair, effect)]
    return list(_rows(tests, effect))


def _ran_out_of_memory(baseline: Cell, candidate: Cell) -> bool:
    return bool(baseline.results and candidate.results and (baseline.out_of_memory or candidate.out_of_memory))


def _rows(tests: list[_Test], effect: SmallestEffect) -> Iterator[tuple[object, ...]]:
    family = [test for test in tests if test.could_matter(effect)]
    suspicious = SUSPICION / max(len(family), 1)
    # Where not every test can be afforded, the receiver's CPU gives way: it mostly repeats the engine's.
    core = [test for test in family if test.measure not in ("host_cpu_percent", "setup_cpu_percent")]
    if _level_needed(core) <= ALPHA < _level_needed(family):
        family = core
    level = min(max(ALPHA / 2, _level_needed(family)), ALPHA)
    worse, better = (
        holm_cutoff(np.array(p), level) for p in ([t.p_worse for t in family], [t.p_better for t in family])
    )
    members = set(family)
    for test in tests:
        cutoffs = _Cutoffs(worse, better, suspicious) if test in members else _Cutoffs(0, 0, suspicious)
        yield _row(test, test.verdict(effect, cutoffs))


def _level_needed(family: list[_Test]) -> float:
    """The risk of a false alarm at which one test's fully separated samples are just enough to raise an alarm."""
    hardest = max((test.smallest_p for test in family if test.trials >= ENOUGH_TRIALS), default=0)
    return 1.001 * len(family) * hardest


def _tests(name: str, baseline: Cell, candidate: Cell, effect: SmallestEffect) -> Iterator[_Test]:
    knows_loss = baseline.knows("loss_percent") and (candidate.knows("loss_percent") or not candidate.trials)
    losses = ["loss_percent"] if knows_loss else ["decoded", "dropped"]
    if not baseline.trials or not candidate.trials:
        if not _ran_out_of_memory(baseline, candidate):
            yield _Test(name, losses[0], baseline, candidate)
        return
    # An engine that no longer drops packets spends CPU on them.
    loses_less = not baseline.offline and -worsening(losses[0], baseline, candidate) > effect.of(losses[0], baseline)
    # One that reads a file takes all the CPU it can get, so its cost is time.
    speed = "achieved_pps" if baseline.knows("achieved_pps") and candidate.knows("achieved_pps") else "traffic_s"
    costs = [speed, "rules_load_s"] if baseline.offline else ["cpu_percent", _wider_cpu(baseline, candidate)]
    if effect.hides_overload(baseline):
        # The same work in another time has another CPU figure, whatever it cost.
        same_pace = abs(worsening(BACKLOG, baseline, candidate)) <= effect.of(BACKLOG, baseline)
        costs = [BACKLOG, *(costs if same_pace else [])]
    for measure in [*losses, *([] if loses_less else costs), "alerts"]:
        if measure == losses[0] or (baseline.knows(measure) and candidate.knows(measure)):
            yield _Test(name, measure, baseline, candidate)


def _wider_cpu(*cells: Cell) -> str:
    return "setup_cpu_percent" if has_runtime(cells) and not all_know(cells, "host_cpu_percent") else "host_cpu_percent"


def _row(test: _Test, verdict: str) -> tuple[object, ...]:
    medians = test.baseline.median(test.measure), test.candidate.median(test.measure)
    p = min(test.p_worse, test.p_better) if test.trials else nan
    return test.name, test.measure, *medians, *map(len, test.samples), p, verdict
