"""A search as earlier releases stored it. They bisected on passes and failures, and measured no capacity."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from ..record import Trial
from ..saturation import busy_share
from .probes import CAPACITY, CEILING, PARTIAL_LOSS, ZERO_LOSS, Bounds, Search, rate

# The last three lasted `probe_s`, the last two decided, and only the last had a new engine.
SHORT, REHEARSAL, LONG, CONFIRMATION = "short", "rehearsal", "long", "confirmation"
BISECTING = {SHORT, REHEARSAL, LONG, CONFIRMATION}
DECIDING = {ZERO_LOSS: (CONFIRMATION,), PARTIAL_LOSS: (LONG, CONFIRMATION)}


class BisectedSearch(Search):
    @cached_property
    def evidence(self) -> list[Trial]:
        def tells(probe: Trial) -> bool:
            full = probe.out_of_memory or ("memcap" in probe.shortfalls and "backlog" not in probe.shortfalls)
            return not probe.probe["earlier"] if full else probe.status == "ok"

        return [probe for probe in self.probes if probe.probe["kind"] != CEILING and tells(probe)]

    def bounds(self, goal: str) -> Bounds:
        if goal == CAPACITY:
            return Bounds(why="")
        failed = min(self._failures(goal), key=rate, default=None)
        passes = [p for p in self.evidence if not self.faults(p, goal) and (not failed or rate(p) < rate(failed))]
        passes = [
            p for p in passes if p.probe["kind"] in DECIDING[goal] and p.probe["seconds"] >= self.settings.probe_s
        ]
        passed = max(reversed(passes), key=rate, default=None)
        low, high = (rate(probe) if probe else None for probe in (passed, failed))
        lowest = self.settings.min_pps
        is_close = bool(high and high <= (low * (1 + self.settings.resolution) + 1 if low else lowest))
        if not self.ceiling or not (is_close or self.top <= (low or lowest - 1)):
            return Bounds(passed, failed, low, low, high)
        if failed and (not passed or is_close):
            return Bounds(passed, failed, low, low, high, settled=True, why=self.failure_text(failed, goal))
        return replace(self.capped(passed), failed=failed, high=high)

    def _failures(self, goal: str) -> list[Trial]:
        passed = {rate(probe) for probe in self.evidence if not self.faults(probe, goal)}
        failed = [probe for probe in self.evidence if self.faults(probe, goal)]
        return [probe for probe in failed if not (self._had_second_try(probe) and rate(probe) in passed)]

    def _had_second_try(self, probe: Trial) -> bool:
        faults = self.faults(probe)
        below = 0.5 if "loss" in faults else 0.9 if "backlog" in faults else 0
        return probe.probe["kind"] == SHORT and busy_share(probe) < below
