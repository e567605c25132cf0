"""A cell's highest rates, from all its searches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..search import PARTIAL_LOSS, ZERO_LOSS, Bounds, Search, rate
from ..text import number
from .cell import inspected_percent

COLUMN_PREFIXES = {ZERO_LOSS: "zero_loss", PARTIAL_LOSS: "partial_loss"}


@dataclass(frozen=True)
class Rate:
    """A cell's rate is that of its median search, with bounds that hold every search's. None means unknown."""

    searches: Sequence[Search]
    goal: float

    @property
    def settled(self) -> list[Bounds]:
        bounds = (search.bounds(self.goal) for search in self.searches)
        return sorted((found for found in bounds if found.settled), key=lambda found: found.low or 0)

    @property
    def middle(self) -> Bounds:
        settled = self.settled
        return settled[(len(settled) - 1) // 2] if settled else Bounds(None, None, False, "unfinished")

    @property
    def pps(self) -> int | None:
        return self.middle.low

    @property
    def low(self) -> int | None:
        return self.settled[0].low if self.settled else None

    @property
    def high(self) -> int | None:
        highs = [found.high for found in self.settled]
        return max(filter(None, highs)) if highs and all(highs) else None

    def bits(self, pps: int | None) -> int | None:
        """The bit rate of the frames as captured, without the preamble, gap and check sequence."""
        measures = self.middle.passed.measures if self.middle.passed else {}
        mbps, achieved_pps = measures.get("achieved_mbps"), measures.get("achieved_pps")
        return round(pps * 1e6 * mbps / achieved_pps) if pps and mbps and achieved_pps else None

    @property
    def inspected_percent(self) -> float | None:
        return inspected_percent(self.middle.passed) if self.middle.passed else None

    @property
    def text(self) -> str:
        """Such as "at least 20,000", or why there is no figure."""
        if self.pps:
            return f"{'at least ' * self.middle.at_least}{self.pps:,}"
        if self.middle.failed:
            return f"below {rate(self.middle.failed):,}"
        return "unknown" if self.middle.settled else "unfinished"

    def columns(self) -> Iterator[tuple[str, Any]]:
        name = COLUMN_PREFIXES[self.goal]
        for suffix, pps in (("", self.pps), ("_low", self.low), ("_high", self.high)):
            yield f"{name}_pps{suffix}", pps
        for suffix, pps in (("", self.pps), ("_low", self.low), ("_high", self.high)):
            yield f"{name}_bps{suffix}", self.bits(pps)
        yield f"{name}_inspected_percent", self.inspected_percent
        yield f"{name}_at_least", self.middle.at_least if self.pps else None
        yield f"{name}_limit", self.middle.limit


def bits_text(bits: float | None) -> str:
    if bits is None:
        return ""
    return f"{bits / 1e9:.2f} Gbit/s" if bits >= 1e9 else f"{number(float(f'{bits / 1e6:.3g}'))} Mbit/s"


def search_columns(searches: Sequence[Search]) -> dict[str, Any]:
    return {
        **{name: value for goal in COLUMN_PREFIXES for name, value in Rate(searches, goal).columns()},
        "sender_ceiling_pps": min((round(s.ceiling_pps) for s in searches if s.ceiling_pps), default=None),
        "searches": len(Rate(searches, ZERO_LOSS).settled),
        "probes": sum(len(search.probes) for search in searches),
    }
