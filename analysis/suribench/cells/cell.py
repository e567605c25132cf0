"""A cell: the trials of one combination of factors, and their medians."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite

import numpy as np

from ..record import FactorValue, Signature, Trial
from ..search.probes import CEILING, ZERO_LOSS, Search
from ..stats import Floats, median_interval, quantile
from ..text import value_text

# (share of the median, amount): a cell is unstable if the middle half of its trials spans more than both.
STABLE_SPREAD = {"decoded": (0.1, 0), "loss_percent": (0.25, 2), "cpu_percent": (0.2, 2)}
MIN_TRIALS_FOR_SPREAD = 3
RARE = 0.1
FOLLOW_FROM_LOSS = ("backlog", "missed canaries")
PROFILERS = ("cpu", "syscalls")
# Derived measures: packets per second, and with a CPU measure in front, microseconds per packet.
DECODED_PPS, PER_PACKET = "decoded_pps", "_per_packet"
# The seconds of a drain that counted as a backlog; 0 for any other.
BACKLOG = "backlog_s"
INSPECTED = "inspected_percent"


@dataclass(eq=False)
class Cell:
    factors: dict[str, FactorValue]
    planned: int | None = None
    # The factors in which the matrix overrode the tuning or the host.
    overrides: Sequence[str] = ()
    attempts: list[Trial] = field(default_factory=list)
    searches: list[Search] = field(default_factory=list)
    # In a search, the length of one pass of the trace.
    trace_packets: int | None = None
    _samples: dict[str, Floats] = field(default_factory=dict, repr=False)

    @cached_property
    def trials(self) -> list[Trial]:
        """The valid trials: only these enter a statistic. Of a search, those that showed its loss-free rate."""
        if self.searches:
            bounds = (search.bounds(ZERO_LOSS) for search in self.searches)
            return [found.passed for found in bounds if found.passed and found.settled]
        return [trial for trial in self.attempts if trial.status == "ok"]

    @property
    def offline(self) -> bool:
        """Whether Suricata read the trace from a file, as fast as it could."""
        return self.factors.get("generator") == "offline"

    @property
    def profiler(self) -> str:
        """Empty unless a profiler ran beside the engine."""
        profile = self.factors.get("profile")
        return str(profile) if profile in PROFILERS else ""

    @cached_property
    def accelerator(self) -> str:
        """For a guest, "kvm" or "emulation"."""
        return next(filter(None, map(accelerator_of, self.attempts)), "")

    @property
    def emulated(self) -> bool:
        return self.accelerator == "emulation"

    @property
    def flows_reused(self) -> bool | None:
        return max((trial.flows_reused for trial in self.trials if trial.flows_reused is not None), default=None)

    @cached_property
    def out_of_memory(self) -> int:
        return sum(trial.out_of_memory and not trial.probe for trial in self.attempts)

    @cached_property
    def crashed_attempts(self) -> list[Trial]:
        """The attempts in which the engine died, hung or left no counters, other than for a lack of memory."""
        return [trial for trial in self._with_engine if trial.status == "failed" and not trial.out_of_memory]

    @property
    def crashes(self) -> int:
        return len(self.crashed_attempts)

    @property
    def engine_runs(self) -> int:
        """The attempts that tell whether the engine survives."""
        return sum(trial.status != "invalid" for trial in self._with_engine)

    @property
    def _with_engine(self) -> list[Trial]:
        return [trial for trial in self.attempts if trial.probe.get("kind") != CEILING and not trial.disturbed]

    @property
    def has_crashed(self) -> bool:
        """Only a sweep's trials count as crashes: other logs may lack counters because they were copied wrongly."""
        return bool(self.crashes and self.attempts[0].cell)

    @cached_property
    def version(self) -> str:
        return next((trial.engine.version for trial in self.attempts if trial.engine.version), "")

    @cached_property
    def signatures(self) -> dict[str, Signature]:
        """The signatures that fired in any valid trial, with their messages and revisions."""
        return {sid: found for trial in self.trials for sid, found in (trial.signatures or {}).items()}

    @cached_property
    def rejected_rules(self) -> dict[str, str]:
        """Why Suricata rejected each rule, keyed like "sid 5" or "line 7"."""
        texts = dict.fromkeys(text for trial in self.attempts for text in trial.engine.rejected_rules)
        return {rule: reason for rule, __, reason in (text.partition(": ") for text in texts)}

    @property
    def results(self) -> int:
        """How many trials gave an answer. Running out of memory is one."""
        return len(self.trials) + self.out_of_memory

    def sample(self, measure: str) -> Floats:
        """The known values of a measure, sorted."""
        if measure not in self._samples:
            values = (self._value(trial, measure) for trial in self.trials)
            self._samples[measure] = np.array(sorted(v for v in values if v is not None and isfinite(v)), dtype=float)
        return self._samples[measure]

    def _value(self, trial: Trial, measure: str) -> float | None:
        known = trial.measures.get
        if measure == DECODED_PPS:
            if self.offline and known("achieved_pps"):
                return known("achieved_pps")
            decoded, seconds = known("decoded"), known("traffic_s")
            return decoded / (seconds + (known("drain_s") or 0)) if decoded is not None and seconds else None
        if measure == INSPECTED:
            return inspected_percent(trial)
        if measure == BACKLOG:
            return known("drain_s") if "backlog" in trial.shortfalls else 0
        if measure.endswith(PER_PACKET):
            percent, rate = known(measure.removesuffix(PER_PACKET)), self._value(trial, DECODED_PPS)
            return 1e4 * percent / rate if percent is not None and rate else None
        return known(measure)

    def knows(self, measure: str) -> bool:
        return len(self.sample(measure)) > 0

    def median(self, measure: str, unknown: float = np.nan) -> float:
        return quantile(self.sample(measure), 0.5) if self.knows(measure) else unknown

    def interval(self, measure: str) -> tuple[float, float]:
        return median_interval(self.sample(measure))

    def key(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(value_text(self.factors.get(name)) for name in names)

    @cached_property
    def shortfalls(self) -> Counter[str]:
        """In how many trials each shortfall occurred."""
        return Counter(shortfall for trial in self.trials for shortfall in trial.shortfalls)

    @cached_property
    def short_trials(self) -> int:
        return sum(trial.loss_free is False or bool(trial.shortfalls) for trial in self.trials)

    @property
    def loss_free(self) -> bool | None:
        """True only if every valid trial was; None where the trials cannot tell, or no packet could be lost."""
        if self.short_trials or self.out_of_memory or (self.trials and self.has_crashed):
            return False
        return True if self.trials and not self.offline and all(trial.loss_free for trial in self.trials) else None

    @property
    def shortfall_text(self) -> str:
        """Such as "loss", or "backlog, memcap in 2 of 6". What follows from loss in every such trial goes unsaid."""
        if self.out_of_memory:
            return f"out of memory in {self.out_of_memory} of {self.results}"
        if self.has_crashed:
            return f"crashed in {self.crashes} of {self.engine_runs}"
        implied = FOLLOW_FROM_LOSS if self.shortfalls["loss"] == self.short_trials else ()
        text = ", ".join(sorted(name for name in self.shortfalls if name not in implied)) or "not loss-free"
        return text if self.short_trials == len(self.trials) else f"{text} in {self.short_trials} of {len(self.trials)}"

    @property
    def loss_free_text(self) -> str:
        unknown = "" if not self.trials else "offline" if self.offline else "unknown"
        return {True: "yes", False: f"no: {self.shortfall_text}", None: unknown}[self.loss_free]

    @cached_property
    def unstable_measures(self) -> list[str]:
        unstable = [name for name, limits in STABLE_SPREAD.items() if self._spreads(name, *limits)]
        if self.trials and RARE <= self.short_trials / len(self.trials) <= 1 - RARE:
            unstable.append("loss_free")
        return unstable

    def _spreads(self, measure: str, share: float, amount: float) -> bool:
        sample = self.sample(measure)
        spread = quantile(sample, 0.75) - quantile(sample, 0.25)
        return len(sample) >= MIN_TRIALS_FOR_SPREAD and spread > max(share * self.median(measure), amount)


def inspected_percent(trial: Trial) -> float | None:
    """The share of the sent packets that were neither lost nor bypassed, by a filter or by the engine."""
    sent, decoded, skipped = (trial.measures.get(name) for name in ("sent", "decoded", "engine_bypassed"))
    return min(100 * (decoded - skipped) / sent, 100) if sent and decoded is not None and skipped is not None else None


def accelerator_of(trial: Trial) -> str:
    return trial.ran.get("accelerator") or ""


def live(cells: Sequence[Cell]) -> list[Cell]:
    """The cells that captured from a cable, or all cells if none did."""
    return [cell for cell in cells if not cell.offline] or list(cells)
