"""A cell's highest rates, from all its searches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..limits import Limit
from ..search.measured import MeasuredSearch
from ..search.probes import CAPACITY, GOALS, ZERO_LOSS, Bounds, Search, rate
from ..text import number
from .cell import inspected_percent

# So many searches show their own noise.
ENOUGH_SEARCHES = 3


@dataclass(frozen=True)
class Rate:
    """A cell's rate is that of its median search, with bounds that hold every search's. None means unknown."""

    searches: Sequence[Search]
    goal: str

    @cached_property
    def settled(self) -> list[Bounds]:
        bounds = (search.bounds(self.goal) for search in self.searches)
        return sorted((found for found in bounds if found.settled), key=lambda found: found.pps or 0)

    @property
    def middle(self) -> Bounds:
        return self.settled[(len(self.settled) - 1) // 2] if self.settled else self.searches[0].bounds(self.goal)

    @property
    def pps(self) -> int | None:
        return self.middle.pps if self.settled else None

    @property
    def low(self) -> int | None:
        return round(min(((found.low or 0) / self._widening(found) for found in self.settled), default=0)) or None

    @property
    def high(self) -> int | None:
        highs = [(found.high or 0) * self._widening(found) for found in self.settled]
        return round(max(highs)) if highs and all(highs) else None

    def _widening(self, found: Bounds) -> float:
        return 1 + found.noise * bool(found.pps) * (len(self.settled) < ENOUGH_SEARCHES)

    @property
    def limit(self) -> Limit | None:
        return self.middle.limit

    @property
    def advised_ring(self) -> int | None:
        """The largest that any search needed."""
        rings = (search.advised_ring for search in self.searches if isinstance(search, MeasuredSearch))
        return max(filter(None, rings), default=None)

    def bits(self, pps: int | None) -> int | None:
        """The bit rate of the frames as captured, without the preamble, gap and check sequence."""
        measures = self.middle.passed.measures if self.middle.passed else {}
        mbps, achieved_pps = measures.get("achieved_mbps"), measures.get("achieved_pps")
        return round(pps * 1e6 * mbps / achieved_pps) if pps and mbps and achieved_pps else None

    @property
    def inspected_percent(self) -> float | None:
        return inspected_percent(self.middle.passed) if self.middle.passed and self.settled else None

    @property
    def text(self) -> str:
        """Such as "at least 20,000", or why there is no figure."""
        if self.pps:
            return f"{'at least ' * self.middle.at_least}{self.pps:,}"
        if self.settled and self.middle.failed:
            return f"below {rate(self.middle.failed):,}"
        return "unknown" if self.settled else "unfinished"

    @property
    def speed(self) -> str:
        return f"{self.text} packets/s ({bits_text(self.bits(self.pps))})"

    def columns(self) -> Iterator[tuple[str, Any]]:
        for suffix, pps in (("", self.pps), ("_low", self.low), ("_high", self.high)):
            yield f"{self.goal}_pps{suffix}", pps
        for suffix, pps in (("", self.pps), ("_low", self.low), ("_high", self.high)):
            yield f"{self.goal}_bps{suffix}", self.bits(pps)
        if self.goal != CAPACITY:
            yield f"{self.goal}_inspected_percent", self.inspected_percent
        yield f"{self.goal}_at_least", self.middle.at_least if self.pps else None
        yield f"{self.goal}_limit", self.middle.why or None


def best_rate(searches: Sequence[Search]) -> Rate:
    """The capacity, unless an earlier release stored the searches without one."""
    return capacity if (capacity := Rate(searches, CAPACITY)).settled else Rate(searches, ZERO_LOSS)


def bits_text(bits: float | None) -> str:
    if bits is None:
        return ""
    return f"{bits / 1e9:.2f} Gbit/s" if bits >= 1e9 else f"{number(float(f'{bits / 1e6:.3g}'))} Mbit/s"


def search_columns(searches: Sequence[Search]) -> dict[str, Any]:
    return {
        **{name: value for goal in GOALS for name, value in Rate(searches, goal).columns()},
        "advised_ring_size": Rate(searches, ZERO_LOSS).advised_ring,
        "sender_ceiling_pps": min((round(s.ceiling_pps) for s in searches if s.ceiling_pps), default=None),
        "searches": len(Rate(searches, ZERO_LOSS).settled),
        "probes": sum(len(search.probes) for search in searches),
    }
