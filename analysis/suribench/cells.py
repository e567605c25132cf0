"""Trials grouped into cells: one cell for each combination of factors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np

from .record import FactorValue, Trial
from .stats import Floats, median_interval, quantile
from .text import natural_order, value_text

# A cell is unstable where the middle half of its trials spans more than both: a share of the median, and an amount.
STABLE_SPREAD = {"decoded": (0.1, 0), "loss_percent": (0.25, 2), "cpu_percent": (0.2, 2)}
MIN_TRIALS_FOR_SPREAD = 3
RARE = 0.1
FOLLOW_FROM_LOSS = ("backlog", "missed canaries")


@dataclass(eq=False)
class Cell:
    factors: dict[str, FactorValue]
    planned: int | None = None
    # The factors in which the matrix overrode the tuning profile or the host.
    overrides: Sequence[str] = ()
    attempts: list[Trial] = field(default_factory=list)
    _samples: dict[str, Floats] = field(default_factory=dict, repr=False)

    @cached_property
    def trials(self) -> list[Trial]:
        """The valid trials: only these enter a statistic."""
        return [trial for trial in self.attempts if trial.status == "ok"]

    @property
    def offline(self) -> bool:
        """Whether Suricata read the trace from a file, as fast as it could."""
        return self.factors.get("generator") == "offline"

    def sample(self, measure: str) -> Floats:
        """The known values of a measure, sorted."""
        if measure not in self._samples:
            values = (trial.measures.get(measure) for trial in self.trials)
            self._samples[measure] = np.array(sorted(v for v in values if v is not None and isfinite(v)), dtype=float)
        return self._samples[measure]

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
        """True only if every valid trial was; None where the trials cannot tell."""
        if self.short_trials:
            return False
        return True if self.trials and all(trial.loss_free for trial in self.trials) else None

    @property
    def shortfall_text(self) -> str:
        """Such as "loss", or "backlog, memcap in 2 of 6". What follows from loss in every such trial goes unsaid."""
        implied = FOLLOW_FROM_LOSS if self.shortfalls["loss"] == self.short_trials else ()
        text = ", ".join(sorted(name for name in self.shortfalls if name not in implied)) or "not loss-free"
        return text if self.short_trials == len(self.trials) else f"{text} in {self.short_trials} of {len(self.trials)}"

    @property
    def loss_free_text(self) -> str:
        unknown = "unknown" if self.trials else ""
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


def make_cells(trials: Iterable[Trial], plan: Sequence[Mapping[str, Any]]) -> list[Cell]:
    """The planned cells in the plan's order, then any others in the order of their factors."""
    planned = {
        entry["id"]: Cell(dict(entry["factors"]), entry.get("repetitions"), entry.get("overrides", ()))
        for entry in plan
    }
    by_factors = {_identity(cell.factors): cell for cell in planned.values()}
    others = []
    for trial in trials:
        cell = planned.get(trial.cell) or by_factors.get(_identity(trial.factors))
        if cell is None:
            cell = by_factors[_identity(trial.factors)] = Cell(dict(trial.factors))
            others.append(cell)
        # The trial knows what was in force, such as a ring size that the driver rounded.
        cell.factors.update(trial.factors)
        cell.attempts.append(trial)
    names = factor_names(others)
    others.sort(key=lambda cell: [natural_order(value) for value in cell.key(names)])
    cells = [*planned.values(), *others]
    for cell in cells:
        cell.attempts.sort(key=lambda trial: (trial.repetition or 0, trial.attempt or 0))
    return cells


def _identity(factors: Mapping[str, FactorValue]) -> frozenset[tuple[str, str]]:
    return frozenset((name, value_text(value)) for name, value in factors.items() if value is not None)


def factor_names(cells: Iterable[Cell]) -> list[str]:
    return list(dict.fromkeys(name for cell in cells for name in cell.factors))


def levels(cells: Iterable[Cell], names: Sequence[str]) -> int:
    """How many combinations of these factors occur."""
    return len({cell.key(names) for cell in cells})


def varying(cells: Sequence[Cell]) -> list[str]:
    return [name for name in factor_names(cells) if levels(cells, [name]) > 1]


def telling(cells: Sequence[Cell], names: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    """`names` without those that only follow from the others, as a profile's settings follow from its name."""
    kept = list(names)
    # What the user chose may be the cause of a difference, even where another factor tells the cells apart.
    chosen = {name for cell in cells for name in cell.overrides}
    for name in reversed([name for name in names if name not in chosen]):
        others = [other for other in kept if other != name]
        if levels(cells, [*given, *others]) == levels(cells, [*given, *kept]):
            kept = others
    return kept


def label(cell: Cell, names: Sequence[str]) -> str:
    pairs = zip(names, cell.key(names), strict=True)
    text = ", ".join(f"{name.removeprefix('config.')}={value}" for name, value in pairs if value)
    return text or ("default" if names else "")
