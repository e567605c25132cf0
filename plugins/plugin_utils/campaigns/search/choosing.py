"""Which probe comes next. It follows from the stored probes alone, so a search resumes wherever it was cut off."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, inf, log, sqrt
from typing import NamedTuple

from .....analysis.suribench.record import Trial
from .....analysis.suribench.search import (
    CEILING,
    CONFIRMATION,
    DECIDING,
    GOALS,
    LONG,
    PARTIAL_LOSS,
    REHEARSAL,
    SATURATED_PERCENT,
    SHORT,
    ZERO_LOSS,
    Search,
    busiest_percent,
    rate,
)

FULL_LENGTH = (REHEARSAL, LONG, CONFIRMATION)
LARGEST_DROP = 0.25


class NextProbe(NamedTuple):
    kind: str
    pps: int = 0


def next_probe(search: Search) -> NextProbe | None:
    if not search.ceiling:
        return NextProbe(CEILING)
    if _needs_rehearsal(search):
        if pps := _decide(search, ZERO_LOSS, FULL_LENGTH):
            return NextProbe(REHEARSAL, pps)
    elif pps := _bracket(search, ZERO_LOSS):
        return NextProbe(SHORT, pps)
    if pps := _bracket(search, PARTIAL_LOSS):
        return NextProbe(SHORT, pps)
    zero, partial = (_decide(search, goal, DECIDING[goal]) for goal in GOALS)
    # The warm engine's work comes first, since a confirmation ends it. One trial can serve both goals.
    if partial and partial > (zero or 0) and not (zero and _has_confirmed(search)):
        return NextProbe(LONG, partial)
    return NextProbe(CONFIRMATION, zero) if zero else None


def _has_confirmed(search: Search) -> bool:
    """Whether a confirmation has run, even one that failed. Each further one may also bound the other rate."""
    return any(probe.probe["kind"] == CONFIRMATION for probe in search.evidence)


def _needs_rehearsal(search: Search) -> bool:
    """Loss from an engine with time to spare comes in rare bursts. Short probes miss them, and new engines are dear."""
    if _has_confirmed(search):
        return False
    bursts = any(busiest_percent(probe) < SATURATED_PERCENT for probe in search.failures(ZERO_LOSS))
    return bursts and not _second_try(search, ZERO_LOSS) and search.highest_pass(ZERO_LOSS) is not None


def _second_try(search: Search, goal: float) -> int | None:
    failed = search.lowest_failure(goal)
    if not failed or not search.is_doubtful(failed) or rate(failed) > search.top[0]:
        return None
    return rate(failed) if sum(rate(probe) == rate(failed) for probe in search.evidence) == 1 else None


def _bracket(search: Search, goal: float) -> int | None:
    passed, failed = search.highest_pass(goal), search.lowest_failure(goal)
    # Once a probe of full length has failed where a short one passed, more short ones would tell nothing.
    if _setbacks(search, goal, FULL_LENGTH) or _setbacks(search, ZERO_LOSS, DECIDING[ZERO_LOSS]):
        return None
    if pps := _second_try(search, goal):
        return pps
    if search.is_narrow(passed, failed):
        return None
    if not passed and not failed:
        return _within(search, sqrt(search.settings.min_pps * search.top[0]))
    # Try the rate at which the engine's CPU would be full. If that proves wrong, move away in growing steps.
    low, high = rate(passed) if passed else 0, rate(failed) if failed else inf
    guess = _capacity(min(search.evidence, key=lambda probe: abs(_log_ratio(_capacity(probe), rate(probe)))))
    middle = sqrt(low * high) if passed and failed else None
    if guess <= low:
        passes = sum(guess <= rate(probe) <= low for probe in search.evidence)
        return _within(search, min(low * _stride(search, passes), middle or inf), passed)
    if guess >= high:
        failures = sum(high <= rate(probe) <= guess for probe in search.evidence)
        return _within(search, max(high / _stride(search, failures + 1), middle or 0), passed)
    return _within(search, max(min(guess, high / _stride(search, 1)), low * _stride(search, 1)), passed)


def _decide(search: Search, goal: float, kinds: Sequence[str]) -> int | None:
    passed, failed = search.highest_pass(goal, kinds), search.lowest_failure(goal)
    if search.is_narrow(passed, failed):
        return None
    if not failed:
        return search.top[0]
    hoped, setbacks = search.highest_pass(goal), _setbacks(search, goal, kinds)
    if hoped and setbacks < 2 and search.is_narrow(hoped, failed):
        return _within(search, rate(hoped))
    # Rehearsals begin at the highest short pass, however wide the bracket still is.
    if hoped and not passed and not setbacks and kinds == FULL_LENGTH:
        return _within(search, rate(hoped))
    if passed:
        return _within(search, sqrt(rate(passed) * rate(failed)))
    # Step down by twice the loss: once for the overload itself, and once to leave the engine some room.
    lost = failed.measures.get("loss_percent") or 0
    overload = min(2 * lost / 100, LARGEST_DROP) if busiest_percent(failed) >= SATURATED_PERCENT else 0
    return _within(search, rate(failed) * min(1 / _stride(search, setbacks), 1 - overload))


def _setbacks(search: Search, goal: float, kinds: Sequence[str]) -> int:
    """How many probes of these kinds failed at a rate below any at which another kind did."""
    failures = search.failures(goal)
    others = min((rate(probe) for probe in failures if probe.probe["kind"] not in kinds), default=inf)
    return sum(probe.probe["kind"] in kinds and rate(probe) < others for probe in failures)


def _stride(search: Search, steps: int) -> float:
    """Each step in one direction is twice as long as the one before."""
    return (1 + search.settings.resolution) ** 2 ** min(max(steps, 1) - 1, 12)


def _log_ratio(one: float, other: float) -> float:
    return log(one / other) if one else inf


def _capacity(probe: Trial) -> float:
    """The rate at which the busiest thread would have no time left; 0 if that is unknown."""
    if probe.status != "ok" or not busiest_percent(probe):
        return 0
    measures = {name: value or 0 for name, value in probe.measures.items()}
    handled = (measures["decoded"] + measures["bypassed"]) / (measures["traffic_s"] + measures["drain_s"])
    return handled * 100 / busiest_percent(probe)


def _within(search: Search, pps: float, passed: Trial | None = None) -> int:
    return min(max(ceil(pps), search.settings.min_pps, rate(passed) + 1 if passed else 0), search.top[0])
