"""The probes of one search, and what can be said of them however they were chosen."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..limits import Limit
from ..record import Trial

# A search's three rates, by the start of their columns' names, and the loss in percent that two of them allow.
CAPACITY, ZERO_LOSS, PARTIAL_LOSS = GOALS = "capacity", "zero_loss", "partial_loss"
ALLOWED_LOSS = {ZERO_LOSS: 0, PARTIAL_LOSS: 0.5}
# The kinds of probe. A pilot is short and only aims the next probe, while a full one lasts `probe_s`.
CEILING, PILOT, FULL = "ceiling", "pilot", "full"
# A sender cannot hold a steady rate at its ceiling, so probes use at most this share of it.
SENDER_HEADROOM = 0.9


@dataclass(frozen=True)
class Settings:
    """Rates are totals. `resolution` is a share of the rate, and `short_s` the least that `probe_s` can be."""

    min_pps: int
    max_pps: int | None
    resolution: float
    probe_s: float
    short_s: float


@dataclass(frozen=True)
class Bounds:
    """One of a search's rates. By default the search has yet to find it."""

    # The probe that showed the rate, and the one that showed a higher rate to be too much.
    passed: Trial | None = None
    failed: Trial | None = None
    pps: int | None = None
    # What the probes themselves bound. Without `high`, the sender or max_pps caps the rate, rather than the engine.
    low: int | None = None
    high: int | None = None
    # How far another search may be expected to lie outside those, as a share of the rate.
    noise: float = 0
    # Whether the search has nothing more to try for this goal.
    settled: bool = False
    # What keeps the rate from being higher: as a phrase for the user, and by name where the probes tell.
    why: str = "unfinished"
    limit: Limit | None = None
    at_least: bool = False


def rate(probe: Trial) -> int:
    return probe.probe["pps"]


class Search:
    """One repetition of one cell."""

    def __init__(self, settings: Settings, probes: Iterable[Trial]) -> None:
        self.settings = settings
        self.probes = sorted(probes, key=lambda probe: probe.attempt or 0)

    def bounds(self, goal: str) -> Bounds:
        raise NotImplementedError

    @cached_property
    def evidence(self) -> list[Trial]:
        """The probes that say something about their rate."""
        raise NotImplementedError

    def faults(self, probe: Trial, goal: str = ZERO_LOSS) -> list[str]:
        """Why a probe does not meet a goal. Only loss has an allowance: a backlog is loss that is yet to come."""
        if probe.out_of_memory:
            return ["out of memory"]
        found = dict.fromkeys(probe.shortfalls)
        if (probe.measures["loss_percent"] or 0) <= ALLOWED_LOSS[goal]:
            found.pop("loss", None)
        # An overload by more than the resolution leaves this much in the ring, however large that is.
        seconds = max(probe.probe["seconds"], self.settings.short_s)
        if (probe.measures["drain_s"] or 0) > self.settings.resolution * seconds:
            found["backlog"] = None
        return list(found)

    @cached_property
    def own_probes(self) -> list[Trial]:
        """If a pair was lost, another has begun the search again. Only the last pair's probes count."""
        return [probe for probe in self.probes if probe.receiver == self.probes[-1].receiver]

    @cached_property
    def ceiling(self) -> Trial | None:
        return next((p for p in reversed(self.own_probes) if p.probe["kind"] == CEILING and p.status == "ok"), None)

    @property
    def ceiling_pps(self) -> float | None:
        return self.ceiling.measures["achieved_pps"] if self.ceiling else None

    @cached_property
    def missed(self) -> list[Trial]:
        """The probes whose rate the sender has missed since it last showed its ceiling."""
        since = self.own_probes.index(self.ceiling) if self.ceiling else 0
        return [probe for probe in self.own_probes[since:] if probe.cause == "sender_rate"]

    @cached_property
    def sender_pps(self) -> float:
        most = self.ceiling_pps or 0
        for probe in self.missed:
            # A single missed rate may be a stall, so it takes two to lower the top.
            if sum(rate(other) == rate(probe) for other in self.missed) > 1:
                most = min(most, rate(probe), probe.measures.get("achieved_pps") or rate(probe))
        return most

    @property
    def top(self) -> int:
        """The highest rate that may be tried."""
        return min(int(SENDER_HEADROOM * self.sender_pps), self.settings.max_pps or 10**12)

    def capped(self, passed: Trial | None) -> Bounds:
        """The answer where the engine has not given out at the highest rate that may be tried."""
        pps = rate(passed) if passed else None
        if self.top == self.settings.max_pps:
            why, limit = "max_pps", Limit("max_pps", f"the search went no higher than {self.top:,} packets/s")
        else:
            why = f"the sender, which tops out at {self.sender_pps:,.0f} packets/s"
            limit = Limit("sender", f"it tops out at {self.sender_pps:,.0f} packets/s")
        return Bounds(passed, None, pps, pps, settled=True, why=why, limit=limit, at_least=bool(passed))

    def failure_text(self, failed: Trial, goal: str) -> str:
        return f"{', '.join(self.faults(failed, goal))} at {rate(failed):,} packets/s"
