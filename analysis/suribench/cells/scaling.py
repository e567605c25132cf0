"""What more threads gain."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan, nan
from typing import NamedTuple

from .cell import DECODED_PPS, Cell
from .effects import EFFECT
from .factors import alike, levels

THREAD_FACTORS = ("capture_threads", "worker_threads")


class Speedup(NamedTuple):
    """A cell beside `fewest`, the one with the fewest threads and otherwise equal factors."""

    fewest: Cell
    threads: int
    speedup: float
    # The cell kept up with all that it was offered, so its true speed-up may be higher.
    capped: bool | None


def scaling(cells: Sequence[Cell]) -> dict[Cell, Speedup]:
    """The speed-up of each cell that has peers with other thread counts, grouped by peers, fewest threads first."""
    # Unless the matrix names them, a tuning's receive queues follow the threads.
    following = [] if any("rss_queues" in cell.overrides for cell in cells) else ["rss_queues"]
    steps: dict[Cell, Speedup] = {}
    for peers in alike(filter(_threads, cells), but=(*THREAD_FACTORS, *following)):
        for accelerator in dict.fromkeys(cell.accelerator for cell in peers if cell.results):
            family = [cell for cell in peers if cell.accelerator == accelerator or not cell.results]
            family.sort(key=lambda cell: (_threads(cell), _count(cell, "capture_threads")))
            if levels(family, THREAD_FACTORS) > 1:
                steps |= {cell: _step(cell, family[0]) for cell in family}
    return steps


def _step(cell: Cell, fewest: Cell) -> Speedup:
    rate, reference = (nan if each.out_of_memory else each.median(DECODED_PPS) for each in (cell, fewest))
    loss = cell.median("loss_percent")
    kept_up = loss <= EFFECT.loss_points and not EFFECT.hides_overload(cell)
    capped = None if isnan(rate) or isnan(loss) or cell.offline else kept_up
    return Speedup(fewest, _threads(cell), rate / (reference or nan), capped)


def _threads(cell: Cell) -> int:
    """Each NIC has its own capture threads."""
    counted = _count(cell, "capture_threads") * (_count(cell, "nics") or 1) + _count(cell, "worker_threads")
    return round(cell.median("threads_wanted", counted))


def _count(cell: Cell, factor: str) -> int:
    value = cell.factors.get(factor)
    return value if isinstance(value, int) else 0
