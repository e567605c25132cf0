"""Which probe comes next. It follows from the stored probes alone, so a search resumes wherever it was cut off."""

from __future__ import annotations

from math import ceil, sqrt
from typing import NamedTuple

from .....analysis.suribench.load import capacity_pps
from .....analysis.suribench.search.measured import MeasuredSearch, is_blind
from .....analysis.suribench.search.probes import CAPACITY, CEILING, FULL, PILOT, SENDER_HEADROOM, ZERO_LOSS, rate

# A sender is slower beside an engine, so the first pilot keeps this far below its ceiling.
FIRST_SHARE = 0.7
# A pilot is good enough to aim by if its rate lies between these shares of the capacity that it shows.
WELL_AIMED = (0.6, 2)
MOST_PILOTS = 4
# A full probe at this share of the capacity measures it, and also tells whether bursts cause loss below it.
AIM = 0.93
# How far down to look for a rate at which the engine sees everything.
BLIND_STEP = 4


class NextProbe(NamedTuple):
    kind: str
    pps: int = 0


def next_probe(search: MeasuredSearch, first_pps: int) -> NextProbe | None:
    """`first_pps` is the most that an engine of unknown capacity may be sent."""
    if not search.ceiling:
        return NextProbe(CEILING)
    if not search.bounds(CAPACITY).settled:
        return _towards_capacity(search, first_pps)
    if not (found := search.bounds(ZERO_LOSS)).settled:
        return NextProbe(FULL, _towards_zero_loss(search))
    # The sender is blamed only for a ceiling that it had the machine to itself for.
    blames_sender = found.limit and found.limit.kind == "sender" and search.sender_pps == search.ceiling_pps
    return NextProbe(CEILING) if blames_sender and search.ceiling.probe.get("beside_start") else None


def _towards_capacity(search: MeasuredSearch, first_pps: int) -> NextProbe:
    if not search.evidence:
        managed = [SENDER_HEADROOM * (probe.measures.get("achieved_pps") or first_pps) for probe in search.missed]
        return NextProbe(PILOT, _within(search, min(first_pps, FIRST_SHARE * (search.ceiling_pps or 0), *managed)))
    last, passed, failed = search.evidence[-1], search.sustained, search.too_much
    capacity = 0 if is_blind(last) else capacity_pps(last)
    aim = AIM * capacity
    if not search.deciding:
        is_aimed = WELL_AIMED[0] * capacity <= rate(last) <= WELL_AIMED[1] * capacity
        is_enough = is_aimed or len(search.evidence) >= MOST_PILOTS or _within(search, aim) in (search.top, rate(last))
        return NextProbe(FULL if is_enough else PILOT, _within(search, aim))
    # Where the work does not foretell the limit, close in on it from both sides.
    step = 1 + search.settings.resolution
    if failed and passed and not rate(passed) * step < aim < rate(failed) / step:
        aim = sqrt(rate(passed) * rate(failed))
    elif failed and not passed:
        aim = rate(failed) / BLIND_STEP if is_blind(failed) else min(AIM * capacity_pps(failed), rate(failed) / step)
    elif passed:
        aim = max(aim, rate(passed) * step)
    return NextProbe(FULL, _within(search, aim))


def _towards_zero_loss(search: MeasuredSearch) -> int:
    passed, failed = search.bracket()
    upper, step = search.upper(failed), 1 + search.tolerance(failed)
    if passed:
        # A pass here would end the search.
        return _within(search, sqrt(rate(passed) * upper) if failed else upper / step + 1)
    # Each step down is twice as long as the one before.
    failures = sum(rate(probe) < upper * step**2 for probe in search.deciding)
    return _within(search, upper / step**2 ** max(0, failures - 2))


def _within(search: MeasuredSearch, pps: float) -> int:
    return min(max(ceil(pps), search.settings.min_pps), search.top)
