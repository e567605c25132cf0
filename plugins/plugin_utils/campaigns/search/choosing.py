"""Which probe comes next. It follows from the stored probes alone, so a search resumes wherever it was cut off."""

from __future__ import annotations

from math import ceil, sqrt
from typing import NamedTuple

from .....analysis.suribench.limits import RING_S
from .....analysis.suribench.saturation import busy_share, capacity_pps, is_overloaded, known
from .....analysis.suribench.search.measured import BURST_NOISE, MEASURING_LOSS, MeasuredSearch, is_blind
from .....analysis.suribench.search.probes import CAPACITY, CEILING, FULL, PILOT, SENDER_HEADROOM, ZERO_LOSS, rate

# A sender is slower beside an engine, so the first pilot keeps this far below its ceiling.
FIRST_SHARE = 0.7
# A pilot is good enough to aim by if its busiest thread was this busy, and it lost no more than this percentage.
LEAST_BUSY, MOST_LOSS = 0.8, 50
MOST_PILOTS = 4
# The overload that is to measure the capacity.
OVERLOAD = 1.1
# How far down to look for a rate at which the engine sees everything.
BLIND_STEP = 4


class NextProbe(NamedTuple):
    kind: str
    pps: int = 0


def next_probe(search: MeasuredSearch, first_pps: int) -> NextProbe | None:
    """`first_pps` is the most that an engine of unknown capacity may be sent."""
    if not search.ceiling:
        return NextProbe(CEILING)
    if not (capacity := search.bounds(CAPACITY)).settled:
        return _towards_capacity(search, first_pps)
    # The sender is blamed only for a ceiling that it had the machine to itself for.
    was_hindered = search.ceiling.probe.get("beside_start") and known(search.ceiling, "lost_time_s")
    if was_hindered and capacity.limit and capacity.limit.kind == "sender" and search.sender_pps == search.ceiling_pps:
        return NextProbe(CEILING)
    return None if search.bounds(ZERO_LOSS).settled else NextProbe(FULL, _towards_zero_loss(search))


def _towards_capacity(search: MeasuredSearch, first_pps: int) -> NextProbe:
    if not search.evidence:
        managed = [SENDER_HEADROOM * (probe.measures.get("achieved_pps") or first_pps) for probe in search.missed]
        return NextProbe(PILOT, _within(search, min(first_pps, FIRST_SHARE * (search.ceiling_pps or 0), *managed)))
    last, passed, failed = search.evidence[-1], search.sustained, search.too_much
    # The more time a worker has to spare, the more of its work goes into waking, and the lower is its estimate.
    waking = 1 if is_overloaded(last) else sqrt(max(busy_share(last), 0.25))
    aim = 0 if is_blind(last) else OVERLOAD * capacity_pps(last) / waking
    if not search.deciding:
        # A pilot that is short and loses much flatters the engine, so aim lower.
        aim /= sqrt(OVERLOAD) if known(last, "loss_percent") > MEASURING_LOSS[1] else 1
        is_aimed = (is_overloaded(last) or busy_share(last) >= LEAST_BUSY) and known(last, "loss_percent") <= MOST_LOSS
        is_enough = is_aimed or len(search.evidence) >= MOST_PILOTS or _within(search, aim) in (search.top, rate(last))
        return NextProbe(FULL if is_enough else PILOT, _within(search, aim))
    # Where the work does not foretell the limit, close in on it from both sides.
    step = 1 + search.settings.resolution
    if failed and passed and not rate(passed) * step < aim < rate(failed) / step:
        aim = sqrt(rate(passed) * rate(failed))
    elif failed and not passed and is_blind(failed):
        aim = rate(failed) / BLIND_STEP
    elif failed and not passed:
        aim = min(OVERLOAD * capacity_pps(failed), rate(failed) / step)
    elif passed:
        aim = max(aim, rate(passed) * step)
    return NextProbe(FULL, _within(search, aim))


def _towards_zero_loss(search: MeasuredSearch) -> int:
    passed, failed = search.bracket()
    upper, step = search.upper(failed), 1 + search.tolerance(failed)
    failures = sum(rate(probe) < (search.bounds(CAPACITY).pps or 0) for probe in search.deciding)
    if passed and failed and rate(failed) == upper:
        return _within(search, sqrt(rate(passed) * upper))
    # A small ring usually loses packets well below the capacity, so look there first, and then one step higher.
    if failed and not is_blind(failed) and known(failed, "ring_packets") < RING_S * upper and failures < 2:
        burst_step = 1 + BURST_NOISE
        guess = rate(passed) * burst_step if passed else upper / burst_step ** (2 - failures)
        return _within(search, min(guess, 1 + upper / step))
    # A pass at this rate ends the search. After several failures, each step is twice as long as the one before.
    return _within(search, 1 + upper / step ** (1 if passed else 1 << max(0, failures - 2)))


def _within(search: MeasuredSearch, pps: float) -> int:
    return min(max(ceil(pps), search.settings.min_pps), search.top)
