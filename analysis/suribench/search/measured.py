"""A search that takes measurements from its probes: the rate served under overload, and how steady the work was."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from statistics import fmean

from ..limits import Limit, advised_ring, name_limit
from ..record import Trial
from ..saturation import SATURATED, busy_share, capacity_pps, is_overloaded, known, served_pps
from .probes import CAPACITY, FULL, PARTIAL_LOSS, PILOT, ZERO_LOSS, Bounds, Search, rate

# An overloaded probe measures the capacity best if it lost between these percentages, or else left a backlog. With
# less loss the worker still sleeps at times, and with more the damaged flows take less work.
MEASURING_LOSS = (1, 25)
# Another start of the same engine may differ by the first share, on any machine.
LEAST_NOISE, MOST_NOISE = 0.05, 0.5
# A slower worker wakes less often, so its busy time shows only about half of the change.
HIDDEN_BY_WAKING = 2
# Whether a burst overflows the ring is a matter of chance, so no closer answer would repeat.
BURST_NOISE = 0.2


class MeasuredSearch(Search):
    @cached_property
    def evidence(self) -> list[Trial]:
        def tells(probe: Trial) -> bool:
            # Earlier probes' flows may be what filled the memory, so a new engine repeats such a probe.
            return not probe.probe["earlier"] if lacked_memory(probe) else probe.status == "ok"

        return [probe for probe in self.own_probes if probe.probe["kind"] in (PILOT, FULL) and tells(probe)]

    @cached_property
    def deciding(self) -> list[Trial]:
        """The probes of full length, and any other whose failure a longer one would only repeat."""
        return [p for p in self.evidence if p.probe["seconds"] >= self.settings.probe_s or is_blind(p)]

    @cached_property
    def too_much(self) -> Trial | None:
        """The slowest probe that overloaded the engine, or that it did not inspect."""
        return min((p for p in self.deciding if is_blind(p) or is_overloaded(p)), key=rate, default=None)

    @cached_property
    def sustained(self) -> Trial | None:
        """The fastest probe below that."""
        return _fastest([p for p in self.deciding if not self.too_much or rate(p) < rate(self.too_much)])

    @cached_property
    def _whole(self) -> list[Trial]:
        """The probes whose packets took their usual work."""
        return [p for p in self.deciding if not is_blind(p) and known(p, "loss_percent") <= MEASURING_LOSS[1]]

    @cached_property
    def measuring(self) -> list[Trial]:
        """The probes that measured the capacity, unless the engine turns blind at a lower rate.

        Only an overload does: a worker with time to spare spends much of it on falling asleep and waking.
        """
        found = [probe for probe in self._whole if is_overloaded(probe)]
        saturated = [probe for probe in found if busy_share(probe) >= SATURATED]
        # With idle threads, a slower probe that also fell short says nothing of the most that can be served.
        fastest = sorted(found, key=served_pps)[-1:]
        found = [probe for probe in saturated if _is_behind(probe)] or saturated or fastest
        highest = max(map(capacity_pps, found), default=0)
        return [] if any(is_blind(probe) and rate(probe) <= highest for probe in self.deciding) else found

    @cached_property
    def unsteadiness(self) -> float:
        """How far the engine's speed strayed from its mean: from probe to probe, and from second to second."""
        rates = [capacity_pps(probe) for probe in self.measuring]
        strays = [abs(one / fmean(rates) - 1) for one in rates]
        for probe in self.deciding:
            busy = series.values if (series := probe.series.get("busiest_percent")) else []
            # A thread that is never idle shows nothing, and one that mostly is shows mainly its waking.
            if busy and known(probe, "busiest_percent") > 50 and not is_overloaded(probe):
                strays += [HIDDEN_BY_WAKING * abs(one / fmean(busy) - 1) for one in busy]
        return min(max(strays, default=0), MOST_NOISE)

    def bounds(self, goal: str) -> Bounds:
        if not self.ceiling:
            return Bounds()
        if self.top < self.settings.min_pps:
            return self.capped(None)
        return self._capacity if goal == CAPACITY else self._without_loss(goal)

    def bracket(self, goal: str = ZERO_LOSS) -> tuple[Trial | None, Trial | None]:
        """The fastest probe that passed, and the slowest that failed. A pass counts only below every failure."""
        failed = min((probe for probe in self.deciding if self.faults(probe, goal)), key=rate, default=None)
        return _fastest([p for p in self.deciding if not failed or rate(p) < rate(failed)]), failed

    def tolerance(self, failed: Trial | None) -> float:
        """How far below a failure, or below the capacity, a pass is close enough."""
        if failed and is_blind(failed):
            return self.settings.resolution
        noise = BURST_NOISE if failed and had_bursts(failed) else min(self.unsteadiness, BURST_NOISE)
        return max(self.settings.resolution, noise)

    @property
    def advised_ring(self) -> int | None:
        """The ring that would close the gap between the loss-free rate and the capacity, if the ring is its cause."""
        capacity, (__, failed) = self.bounds(CAPACITY), self.bracket()
        if not capacity.pps or not failed or not had_bursts(failed) or not known(failed, "dropped"):
            return None
        return advised_ring(failed, capacity.pps)

    @cached_property
    def _capacity(self) -> Bounds:
        passed, failed, resolution = self.sustained, self.too_much, self.settings.resolution
        noise = max(LEAST_NOISE, self.unsteadiness)
        if self.measuring:
            closest = min(self.measuring, key=rate)
            reached = [served_pps(probe) for probe in self._whole if probe not in self.measuring]
            pps = _rounded(max([fmean(map(capacity_pps, self.measuring)), *reached]))
            # No rate that has passed can lie above it.
            pps = max([pps, *(rate(probe) for probe in self.deciding if not self.faults(probe, PARTIAL_LOSS))])
            return _limited(Bounds(closest, failed, pps, pps, pps, noise, settled=True), name_limit(closest))
        # What the engine served, since a sensor with idle threads may still lose packets.
        most = round(served_pps(passed)) if passed and self.faults(passed, PARTIAL_LOSS) else _rate(passed)
        if failed and rate(failed) <= (rate(passed) * (1 + resolution) + 1 if passed else self.settings.min_pps):
            noise = LEAST_NOISE if is_blind(failed) else noise
            return _limited(Bounds(passed, failed, most, most, rate(failed), noise, settled=True), name_limit(failed))
        return replace(self.capped(passed), pps=most, low=most) if passed and rate(passed) >= self.top else Bounds()

    def _without_loss(self, goal: str) -> Bounds:
        capacity, (passed, failed) = self._capacity, self.bracket(goal)
        if not capacity.settled or not self._is_narrow(*self.bracket()):
            return Bounds()
        if passed and not failed and rate(passed) >= self.top:
            return self.capped(passed)
        pps, high = _rate(passed), min(filter(None, (_rate(failed), capacity.high)), default=None)
        found = Bounds(passed, failed, pps, pps, high, capacity.noise, settled=True)
        if failed and had_bursts(failed):
            return _limited(replace(found, noise=max(found.noise, BURST_NOISE)), name_limit(failed, self.advised_ring))
        # Otherwise nothing stands between this rate and the capacity, unless that was out of reach.
        return _limited(
            found, name_limit(failed) if failed and (capacity.at_least or is_blind(failed)) else capacity.limit
        )

    def _is_narrow(self, passed: Trial | None, failed: Trial | None) -> bool:
        if not passed:
            return bool(failed and rate(failed) <= self.settings.min_pps)
        return rate(passed) >= self.top or self.upper(failed) <= rate(passed) * (1 + self.tolerance(failed)) + 1

    def upper(self, failed: Trial | None) -> int:
        """The rate below which the loss-free one must lie."""
        return min(filter(None, (_rate(failed), self._capacity.pps)), default=self.top)


def lacked_memory(probe: Trial) -> bool:
    """An overload fills the memcaps too, with streams that wait for their lost packets."""
    return probe.out_of_memory or ("memcap" in probe.shortfalls and not is_overloaded(probe))


def is_blind(probe: Trial) -> bool:
    """Whether the engine failed to inspect traffic that it had time for."""
    return lacked_memory(probe) or probe.shortfalls == ["missed canaries"]


def had_bursts(probe: Trial) -> bool:
    return "loss" in probe.shortfalls and not is_overloaded(probe) and not is_blind(probe)


def _is_behind(probe: Trial) -> bool:
    return "backlog" in probe.shortfalls or known(probe, "loss_percent") >= MEASURING_LOSS[0]


def _rate(probe: Trial | None) -> int | None:
    return rate(probe) if probe else None


def _fastest(probes: list[Trial]) -> Trial | None:
    return max(reversed(probes), key=rate, default=None)


def _rounded(pps: float) -> int:
    return round(float(f"{pps:.3g}"))


def _limited(found: Bounds, limit: Limit | None) -> Bounds:
    return replace(found, limit=limit, why=limit.name if limit else "unknown")
