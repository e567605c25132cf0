"""When a cell has been repeated enough. A running sweep asks this, so it imports neither pandas nor numpy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import comb
from statistics import median

ALPHA = 0.05
# The fewest values whose range is a 95% interval for their median.
ENOUGH_TRIALS = 6
# A few trials can agree by luck, and a rule that looks again and again waits for that. So n trials must reach the
# share 1 - CAUTION_TRIALS / n of the precision.
CAUTION_TRIALS = 4
# What got through, and how fast: the answer of a replay, of iperf and of an offline run.
DECIDING = ("decoded", "achieved_pps")

Measures = Mapping[str, float | None]


@cache
def interval_rank(count: int) -> int:
    """The rank, from each end, of the values that form a 95% interval of the median; 0 if there are too few."""
    outcomes, tail = 2**count, 0
    for rank in range(count):
        tail += comb(count, rank)
        if tail / outcomes > ALPHA / 2:
            return rank
    return 0


@dataclass(frozen=True)
class Rule:
    """Stop after `least` trials or more, once each measure's interval lies within `precision` of its median."""

    least: int
    # A share of the median.
    precision: float
    measures: tuple[str, ...] = DECIDING

    def is_met(self, trials: Sequence[Measures]) -> bool:
        columns = [sorted(v for trial in trials if (v := trial.get(name)) is not None) for name in self.measures]
        known = [column for column in columns if column]
        return len(trials) >= self.least and bool(known) and all(map(self._is_narrow, known))

    def _is_narrow(self, ordered: list[float]) -> bool:
        rank, middle = interval_rank(len(ordered)), median(ordered)
        reach = max(middle - ordered[rank - 1], ordered[-rank] - middle)
        return rank > 0 and reach <= self.precision * abs(middle) * (1 - CAUTION_TRIALS / len(ordered))
