"""What limits a cell."""

from __future__ import annotations

from statistics import mode

from ..limits import Limit, name_limit
from ..saturation import known
from ..search.probes import CAPACITY, ZERO_LOSS
from .cell import Cell
from .rates import Rate


def limits_of(cell: Cell) -> list[Limit]:
    """For a search, the limit of each rate. For a sweep, that of most trials which fell short."""
    if cell.searches:
        limits = [Rate(cell.searches, goal).limit for goal in (CAPACITY, ZERO_LOSS)]
        return list({limit.kind: limit for limit in limits if limit}.values())
    by_loss = sorted(cell.trials, key=lambda trial: known(trial, "loss_percent"))
    if cell.offline or not (named := list(filter(None, map(name_limit, by_loss)))):
        return []
    kind = mode(limit.kind for limit in named)
    alike = [limit for limit in named if limit.kind == kind]
    share = f"in {len(alike)} of {len(cell.trials)} trials, " * (len(alike) < len(cell.trials))
    return [Limit(kind, share + alike[len(alike) // 2].evidence)]
