"""What the probes of one search show. Imports without pandas: the playbook chooses its next probe from this too."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from .record import Trial

# The loss that each of a search's two rates allows, in percent.
ZERO_LOSS, PARTIAL_LOSS = 0.0, 0.5
GOALS = (ZERO_LOSS, PARTIAL_LOSS)
# The kinds of probe. The last three last `probe_s`, the last two decide, and only the last has a new engine.
CEILING, SHORT, REHEARSAL, LONG, CONFIRMATION = "ceiling", "short", "rehearsal", "long", "confirmation"
DECIDING = {ZERO_LOSS: (CONFIRMATION,), PARTIAL_LOSS: (LONG, CONFIRMATION)}
# A sender cannot hold a steady rate at its ceiling, so probes use at most this share of it.
SENDER_HEADROOM = 0.9
# CPU use of the busiest thread: below SATURATED it has time to spare, and below HALF_BUSY it should absorb bursts.
SATURATED_PERCENT, HALF_BUSY_PERCENT = 90, 50


@dataclass(frozen=True)
class Settings:
    """Rates are totals. `resolution` is a share of the rate."""

    min_pps: int
    max_pps: int | None
    resolution: float
    probe_s: float
    short_s: float


@dataclass(frozen=True)
class Bounds:
    """The highest rate that passed a deciding probe, and the lowest that failed any."""

    passed: Trial | None
    failed: Trial | None
    # Whether the search has nothing more to try for this goal.
    settled: bool
    # What keeps the rate from being higher, as a phrase for the user.
    limit: str
    # Whether the sender or max_pps caps the rate, rather than the engine.
    at_least: bool = False

    @property
    def low(self) -> int | None:
        return rate(self.passed) if self.passed else None

    @property
    def high(self) -> int | None:
        return rate(self.failed) if self.failed else None


def rate(probe: Trial) -> int:
    return probe.probe["pps"]


def busiest_percent(probe: Trial) -> float:
    return max((thread.cpu_percent or 0 for thread in probe.threads), default=0)


def blames_sender(probe: Trial) -> bool:
    return probe.cause == "sender_rate"


def searches_of(settings: Settings, probes: Sequence[Trial]) -> list[Search]:
    """One Search for each repetition of a cell. Without probes, a single one that has yet to begin."""
    repetitions = sorted({probe.repetition or 0 for probe in probes}) or [1]
    return [Search(settings, (probe for probe in probes if probe.repetition == number)) for number in repetitions]


class Search:
    """One repetition of one cell."""

    def __init__(self, settings: Settings, probes: Iterable[Trial]) -> None:
        self.settings = settings
        self.probes = sorted(probes, key=lambda probe: probe.attempt or 0)

    def faults(self, probe: Trial, goal: float) -> list[str]:
        """Why a probe does not meet a goal. Only loss has an allowance: a backlog is loss that is yet to come."""
        if probe.out_of_memory:
            return ["out of memory"]
        found = dict.fromkeys(probe.shortfalls)
        if (probe.measures["loss_percent"] or 0) <= goal:
            found.pop("loss", None)
        # An overload by more than the resolution leaves this much in the ring, however large that is.
        if (probe.measures["drain_s"] or 0) > self.settings.resolution * max(
            probe.probe["seconds"], self.settings.short_s
        ):
            found["backlog"] = None
        return list(found)

    @cached_property
    def evidence(self) -> list[Trial]:
        """The probes that say something about their rate. Earlier probes' flows may be what filled the memory."""

        def tells(probe: Trial) -> bool:
            full = probe.out_of_memory or ("memcap" in probe.shortfalls and "backlog" not in probe.shortfalls)
            return not probe.probe["earlier"] if full else probe.status == "ok"

        return [probe for probe in self.probes if probe.probe["kind"] != CEILING and tells(probe)]

    @cached_property
    def ceiling(self) -> Trial | None:
        return next((p for p in reversed(self.probes) if p.probe["kind"] == CEILING and p.status == "ok"), None)

    @property
    def ceiling_pps(self) -> float | None:
        return self.ceiling.measures["achieved_pps"] if self.ceiling else None

    @cached_property
    def top(self) -> tuple[int, str]:
        """The highest rate that may be tried, and why."""
        most = self.ceiling_pps or 0
        since = self.probes.index(self.ceiling) if self.ceiling else 0
        missed = [probe for probe in self.probes[since:] if blames_sender(probe)]
        for probe in missed:
            # A single missed rate may be a stall, so it takes two to lower the top.
            if sum(rate(other) == rate(probe) for other in missed) > 1:
                most = min(most, rate(probe), probe.measures.get("achieved_pps") or rate(probe))
        if self.settings.max_pps and self.settings.max_pps <= SENDER_HEADROOM * most:
            return self.settings.max_pps, "max_pps"
        return int(SENDER_HEADROOM * most), f"the sender, which tops out at {most:,.0f} packets/s"

    def is_doubtful(self, probe: Trial) -> bool:
        """Whether a short probe's failure looks like a stall of the host, and so gets a second try."""
        faults = self.faults(probe, ZERO_LOSS)
        below = HALF_BUSY_PERCENT if "loss" in faults else SATURATED_PERCENT if "backlog" in faults else 0
        return probe.probe["kind"] == SHORT and busiest_percent(probe) < below

    def failures(self, goal: float) -> list[Trial]:
        passed = {rate(probe) for probe in self.evidence if not self.faults(probe, goal)}
        failed = [probe for probe in self.evidence if self.faults(probe, goal)]
        return [probe for probe in failed if not (self.is_doubtful(probe) and rate(probe) in passed)]

    def lowest_failure(self, goal: float) -> Trial | None:
        return min(self.failures(goal), key=rate, default=None)

    def highest_pass(self, goal: float, kinds: Sequence[str] = ()) -> Trial | None:
        """A pass counts only below every failure. With `kinds`, it must be one of these, and of full length."""
        failed = self.lowest_failure(goal)
        passes = [p for p in self.evidence if not self.faults(p, goal) and (not failed or rate(p) < rate(failed))]
        if kinds:
            least_s = self.settings.probe_s
            passes = [p for p in passes if p.probe["kind"] in kinds and p.probe["seconds"] >= least_s]
        return max(reversed(passes), key=rate, default=None)

    def is_narrow(self, passed: Trial | None, failed: Trial | None) -> bool:
        """Whether a passed and a failed rate are so close that no rate between them is worth a probe."""
        if not passed:
            return self.top[0] < self.settings.min_pps or bool(failed and rate(failed) <= self.settings.min_pps)
        return self._are_close(passed, failed) or rate(passed) >= self.top[0]

    def _are_close(self, passed: Trial, failed: Trial | None) -> bool:
        return failed is not None and rate(failed) <= rate(passed) * (1 + self.settings.resolution) + 1

    def bounds(self, goal: float) -> Bounds:
        passed, failed = self.highest_pass(goal, DECIDING[goal]), self.lowest_failure(goal)
        if not self.ceiling or not self.is_narrow(passed, failed):
            return Bounds(passed, failed, False, "unfinished")
        if failed and (not passed or self._are_close(passed, failed)):
            return Bounds(passed, failed, True, f"{', '.join(self.faults(failed, goal))} at {rate(failed):,} packets/s")
        return Bounds(passed, failed, True, self.top[1], at_least=passed is not None)
