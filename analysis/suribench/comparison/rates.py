"""Comparing the rates of two searches."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf, nan

from ..cells.cell import INSPECTED, Cell
from ..cells.effects import SmallestEffect
from ..cells.rates import COLUMN_PREFIXES, Rate


def rate_rows(name: str, baseline: Cell, candidate: Cell, effect: SmallestEffect) -> Iterator[tuple[object, ...]]:
    """Rows of a comparison's table. They rest on the bounds, and have no p-value."""
    share = effect.percent / 100
    for goal, column in COLUMN_PREFIXES.items():
        before, after = Rate(baseline.searches, goal), Rate(candidate.searches, goal)
        counts = len(before.settled), len(after.settled), nan
        yield name, f"{column}_pps", before.pps or nan, after.pps or nan, *counts, _verdict(before, after, share)
        seen, sees = before.inspected_percent, after.inspected_percent
        if not goal and seen and sees is not None:
            # A higher rate is no gain if the engine reached it by inspecting less.
            verdict = "regression" if sees < seen * (1 - share) else "better" if seen < sees * (1 - share) else "same"
            yield name, INSPECTED, seen, sees, *counts, verdict


def _verdict(before: Rate, after: Rate, share: float) -> str:
    if not before.settled or not after.settled:
        return "too few trials"
    if (after.high or inf) < (before.low or 0) * (1 - share):
        return "regression"
    if (before.high or inf) < (after.low or 0) * (1 - share):
        return "better"
    # Two lower bounds say nothing of how the rates compare.
    if before.middle.at_least or not before.pps or not after.pps or after.pps < before.pps * (1 - share):
        return "too few trials"
    return "within noise" if before.pps < after.pps * (1 - share) else "same"
