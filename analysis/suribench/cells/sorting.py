"""Sort trials into cells."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..record import Trial
from ..text import natural_order
from .cell import Cell, accelerator_of
from .factors import factor_names, fill_defaults, identity


def make_cells(trials: Iterable[Trial], plan: Sequence[Mapping[str, Any]]) -> list[Cell]:
    """The planned cells in the plan's order, then any others in the order of their factors."""
    planned = {
        entry["id"]: Cell(dict(entry["factors"]), entry.get("repetitions"), entry.get("overrides", ()))
        for entry in plan
    }
    by_factors = {identity(cell.factors): cell for cell in planned.values()}
    by_id, others = dict(planned), []
    for trial in trials:
        cell = by_id.get(trial.cell) or by_factors.get(identity(trial.factors))
        if cell is None:
            cell = by_factors[identity(trial.factors)] = Cell(dict(trial.factors))
            others.append(cell)
        if trial.cell:
            by_id[trial.cell] = cell
        # The trial knows what was in force, such as a ring size that the driver rounded.
        cell.factors.update(trial.factors)
        cell.attempts.append(trial)
    fill_defaults([*planned.values(), *others])
    names = factor_names(others)
    others.sort(key=lambda cell: [natural_order(value) for value in cell.key(names)])
    cells = [*planned.values(), *others]
    for cell in cells:
        cell.attempts.sort(key=lambda trial: (trial.repetition or 0, trial.attempt or 0))
    return [part for cell in cells for part in _by_accelerator(cell)]


def _by_accelerator(cell: Cell) -> list[Cell]:
    """A sweep may be resumed after KVM came or went. No median may span both."""
    parts: dict[str, list[Trial]] = {}
    for trial in cell.attempts:
        parts.setdefault(accelerator_of(trial) or cell.accelerator, []).append(trial)
    return [replace(cell, attempts=part, _samples={}) for part in parts.values()] if len(parts) > 1 else [cell]
