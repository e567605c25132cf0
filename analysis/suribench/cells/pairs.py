"""Which pair of hosts ran each cell's trials, and whether the pairs differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..stats import shift
from ..text import counted, listed
from .cell import Cell

COMPARED = {"decoded": "decoded packets", "achieved_pps": "packet rate", "cpu_percent": "CPU", "memory_mib": "memory"}
# In percent. A smaller difference between pairs is shown in the table, but gets no notice.
WORTH_A_NOTICE = 1
# The estimate takes every trial of one pair with every trial of the other.
MOST_TRIALS = 1000


class Difference(NamedTuple):
    """How a pair differs from the first pair, in percent of each cell's median, with a 95% interval."""

    amount: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return (self.low > 0 or self.high < 0) and abs(self.amount) >= WORTH_A_NOTICE


def mix(cell: Cell) -> dict[str, int]:
    """The number of valid trials on each pair. A pair goes by its receiver's name."""
    return dict(sorted(Counter(trial.receiver for trial in cell.trials if trial.receiver).items()))


def mix_text(cell: Cell) -> str:
    return ", ".join(f"{pair}: {count}" for pair, count in mix(cell).items())


def pairs_of(cells: Sequence[Cell]) -> list[str]:
    return sorted({pair for cell in cells for pair in mix(cell)})


def on_pair(cell: Cell, pair: str) -> Cell:
    return replace(cell, attempts=[trial for trial in cell.trials if trial.receiver == pair], _samples={})


def difference(cells: Sequence[Cell], first: str, other: str, measure: str) -> Difference | None:
    """Cells in which the measure never varies would drown those in which it does, so they are left out."""
    pools: tuple[list[float], list[float]] = [], []
    for cell in cells:
        samples = [on_pair(cell, pair).sample(measure) for pair in (first, other)]
        if all(map(len, samples)) and np.ptp(cell.sample(measure)) and cell.median(measure):
            for pool, sample in zip(pools, samples, strict=True):
                pool.extend(100 * sample / cell.median(measure))
    return Difference(*shift(*(np.sort(pool)[:: len(pool) // MOST_TRIALS + 1] for pool in pools))) if pools[0] else None


def pair_notices(cells: Sequence[Cell]) -> Iterator[str]:
    first, *others = pairs_of(cells) or [""]
    if not others:
        return
    mixes = [(counts, sum(counts.values())) for counts in map(mix, cells) if counts]
    shares = Counter(tuple((pair, Fraction(n, total)) for pair, n in counts.items()) for counts, total in mixes)
    if odd := len(mixes) - shares.most_common(1)[0][1]:
        yield (
            f"The mix of pairs is not the usual one in {counted(odd, 'cell')}, so a difference between pairs may "
            "look like one between cells. Run the sweep again with the same results= to complete it."
        )
    for other in others:
        found = {words: difference(cells, first, other, measure) for measure, words in COMPARED.items()}
        if clear := [f"{words} {one.amount:+.1f}%" for words, one in found.items() if one and one.is_clear]:
            yield (
                f"The pair of {other} differs from that of {first} in the same cells: {listed(clear, len(clear))}. "
                "Medians mix the pairs, and their intervals are the wider for it."
            )
