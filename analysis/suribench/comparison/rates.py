"""Comparing the rates of two searches."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf, nan

from ..cells.cell import INSPECTED, Cell
from ..cells.effects import SmallestEffect
from ..cells.rates import Rate
from ..search.probes import CAPACITY, GOALS, ZERO_LOSS


def rate_rows(name: str, baseline: Cell, candidate: Cell, effect: SmallestEffect) -> Iterator[tuple[object, ...]]:
    """Rows of a comparison's table. They rest on the bounds, and have no p-value."""
    share = effect.percent / 100
    knows_capacity = False
    for goal in GOALS:
        before, after = Rate(baseline.searches, goal), Rate(candidate.searches, goal)
        # An earlier release measured no capacity.
        if goal == CAPACITY and not (before.middle.why and after.middle.why):
            continue
        counts, verdict = (len(before.settled), len(after.settled), nan), _verdict(before, after, share)
        if goal == CAPACITY:
            knows_capacity = verdict != "too few trials"
        elif verdict == "too few trials" and knows_capacity and _is_chance(before) and _is_chance(after):
            # Loss in bursts is partly chance, so it takes their bounds to show a change.
            verdict = "within noise"
        yield name, f"{goal}_pps", before.pps or nan, after.pps or nan, *counts, verdict
        seen, sees = before.inspected_percent, after.inspected_percent
        if goal == ZERO_LOSS and seen and sees is not None:
            # A higher rate is no gain if the engine reached it by inspecting less.
            verdict = "regression" if sees < seen * (1 - share) else "better" if seen < sees * (1 - share) else "same"
            yield name, INSPECTED, seen, sees, *counts, verdict


def _is_chance(found: Rate) -> bool:
    """Whether bursts limit the loss-free rate. No probes are sent just for the rate with some loss."""
    return bool(found.pps and (found.goal != ZERO_LOSS or found.advised_ring))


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
