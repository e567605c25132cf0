"""What each setup costs over bare metal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isclose, nan
from typing import NamedTuple

from ..stats import shift
from .cell import BACKLOG, PER_PACKET, Cell
from .effects import EFFECT
from .factors import alike

# A container or guest is often given these limits where bare metal has none.
LIMITS = ("memory", "cpus", "swappiness")
SAME_WORK_TOLERANCE = 0.01


class Excess(NamedTuple):
    """A difference and its 95% interval in the measure's unit, and as a percentage of bare metal's median."""

    amount: float = nan
    low: float = nan
    high: float = nan
    percent: float = nan


@dataclass
class Overhead:
    cell: Cell
    bare: Cell | None

    @property
    def cpu_measure(self) -> str | None:
        return self._shared("host_cpu_percent", "setup_cpu_percent")

    @property
    def memory_measure(self) -> str | None:
        return self._shared("host_memory_mib", "setup_memory_mib")

    @cached_property
    def cpu(self) -> Excess:
        """Unknown unless both did the same work: an engine that drops packets spends no CPU on them."""
        return self._shift(self.cpu_measure) if self.bare and same_work(self.cell, self.bare) else Excess()

    @cached_property
    def cpu_per_packet(self) -> Excess:
        return self._shift(self.cpu_measure and self.cpu_measure + PER_PACKET)

    @cached_property
    def memory(self) -> Excess:
        return self._shift(self.memory_measure)

    def _shared(self, *measures: str) -> str | None:
        if self.bare is None or self.cell.out_of_memory or self.bare.out_of_memory:
            return None
        return next((name for name in measures if self.cell.knows(name) and self.bare.knows(name)), None)

    def _shift(self, measure: str | None) -> Excess:
        if self.bare is None or measure is None:
            return Excess()
        amount, low, high = shift(self.bare.sample(measure), self.cell.sample(measure))
        return Excess(amount, low, high, 100 * amount / (self.bare.median(measure) or nan))


def overheads(cells: Sequence[Cell]) -> dict[Cell, Overhead]:
    """Of every cell that has a result in another setup, if any cell is on bare metal."""
    if not any(map(_is_bare, cells)):
        return {}
    return {
        cell: Overhead(cell, bare_cell(cell, peers))
        for peers in alike(cells, but=("setup", *LIMITS))
        for cell in peers
        if cell.results and cell.factors.get("setup") and not _is_bare(cell)
    }


def bare_cell(cell: Cell, peers: Sequence[Cell]) -> Cell | None:
    """The bare peer that has most of this cell's limits, and no other limit."""
    fitting = [
        peer
        for peer in peers
        if _is_bare(peer) and all(peer.factors.get(name) in (None, cell.factors.get(name)) for name in LIMITS)
    ]
    return min(fitting, key=lambda bare: len(limits_lacking(cell, bare)), default=None)


def limits_lacking(cell: Cell, bare: Cell) -> list[str]:
    return [name for name in LIMITS if bare.factors.get(name) != cell.factors.get(name)]


def same_work(one: Cell, other: Cell) -> bool:
    """Whether two cells' CPU use can be compared directly. An engine that reads a file takes all it can get."""
    return not one.offline and same_packets(one, other) and not _backlogs_differ(one, other)


def same_packets(one: Cell, other: Cell) -> bool:
    return isclose(one.median("decoded"), other.median("decoded"), rel_tol=SAME_WORK_TOLERANCE)


def _backlogs_differ(one: Cell, other: Cell) -> bool:
    """CPU is a mean over traffic and drain, so one that drains for longer has used more than its figure says."""
    return abs(one.median(BACKLOG) - other.median(BACKLOG)) > EFFECT.floor(BACKLOG, other)


def _is_bare(cell: Cell) -> bool:
    return cell.factors.get("setup") == "bare"
