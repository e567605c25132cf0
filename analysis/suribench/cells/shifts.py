"""Whether a count of detections differs between two cells by more than its noise."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, inf, nan, sqrt
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from ..stats import p_exceeds

# The accepted risks, over all counts together, that noise is reported as a change, and as a suspected one.
FALSE_CHANGE, FALSE_SUSPICION = 0.01, 0.02
# Fewer trials cannot show that a count never varies.
FEWEST_TRIALS = 3
# Packet loss takes detections at random, so a count then varies by about its square root.
RANDOM_SPREADS = 4
# A rule's threshold lets no more than about this through in one probe.
MOST_THRESHOLDED = 20


class Shift(NamedTuple):
    before: float
    after: float
    # False if the change looks real, but only more trials could prove it.
    confirmed: bool
    p: float = nan


def is_beyond_chance(before: float, after: float, spreads: float = RANDOM_SPREADS) -> bool:
    return abs(before - after) > spreads * sqrt(before + after)


def shift_in_sweep(
    before: Sequence[int], after: Sequence[int], share: float, varying: int, exact: bool
) -> Shift | None:
    """The samples are sorted, and `varying` counts share the risk. With `exact`, even one fewer can be a change."""
    typical = median if median(before) != median(after) else fmean
    old, new = typical(before), typical(after)
    low, high = (after, before) if new < old else (before, after)
    gap, spread = abs(old - new), max(low[-1] - low[0], high[-1] - high[0])
    matters, enough = gap > max(share * old, 1), min(len(before), len(after)) >= FEWEST_TRIALS
    # By chance, either case is as rare as a coin showing heads in all trials of one cell and tails in the other's.
    if (low[-1] == 0 < high[0]) or (gap and not spread and (matters or (exact and enough))):
        risk = (p := 0.5 ** (len(before) + len(after))) * varying
        # A rule's threshold can move a count by one without any real change.
        if gap <= 1:
            return Shift(old, new, enough and risk <= FALSE_CHANGE / 10, p) if risk <= FALSE_SUSPICION else None
        return Shift(old, new, enough and risk <= FALSE_CHANGE, p)
    if not matters:
        return None
    p = float(p_exceeds([np.array(low, float), np.array(high, float)])[0, 1])
    if p * varying <= FALSE_CHANGE:
        return Shift(old, new, True, p)
    far_apart = low[-1] < high[0] and gap > 2 * spread
    vanished = low[-1] == 0 and is_beyond_chance(old, new, RANDOM_SPREADS / 2)
    # Some trials lost most of what every trial of the reference had.
    lacking = before[0] - after[0]
    collapsed = new < old and lacking > max(
        before[0] / 2, 2 * (before[-1] - before[0]), RANDOM_SPREADS * sqrt(before[0])
    )
    return Shift(old, new, False, p) if far_apart or vanished or collapsed else None


class Tally(NamedTuple):
    """A count in a search's confirmation, and how many passes of the trace each of its replays sent."""

    total: int
    replays: int
    passes: float

    @property
    def each(self) -> float:
        return self.total / self.replays


def shift_in_search(before: Sequence[Tally], after: Sequence[Tally], share: float, reused: bool) -> Shift | None:
    """In one pass of the trace. Searches end at different rates, and their trials stop in the middle of a pass."""
    old, new = (median(tally.each / tally.passes for tally in side) for side in (before, after))
    totals = [median(tally.total for tally in side) for side in (before, after)]
    passes = [median(tally.passes * tally.replays for tally in side) for side in (before, after)]
    # A threshold lets the same few through in the same time. Reused flows raise fewer alerts, too.
    is_capped = abs(totals[0] - totals[1]) <= 1 and totals[0] <= max(MOST_THRESHOLDED, min(passes))
    # A threshold may also need more traffic than one side had.
    is_rare = max(old, new) < 0.5 and (totals[0] > totals[1]) == (passes[0] > passes[1])
    if is_rare or (all(totals) and (is_capped or reused)):
        return None
    low, high = (after, before) if new < old else (before, after)
    if all(_most(one, other.passes) < (1 - share) * _least(other) for one in low for other in high):
        return Shift(old, new, True)
    # Less than one pass bounds nothing. The rest of the trace is probably not all that different, though.
    expected = max(old, new) * passes[new < old]
    is_short = min(tally.passes for tally in (*before, *after)) < 1
    halved = min(old, new) < max(old, new) / 2 and is_beyond_chance(expected, totals[new < old])
    return Shift(old, new, False) if is_short and halved else None


def _least(tally: Tally) -> float:
    """A lower bound on the count in one pass of the trace, or in as much of a pass as was sent."""
    return tally.each / ceil(tally.passes)


def _most(tally: Tally, of_passes: float) -> float:
    """An upper bound on the count in one pass of the trace, or in the first part of a pass."""
    return tally.each / max(int(tally.passes), 1) if tally.passes >= min(of_passes, 1) else inf
