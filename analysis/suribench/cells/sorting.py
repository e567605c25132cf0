"""Sort trials into cells."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..record import FactorValue, Trial
from ..text import natural_order
from .cell import Cell, accelerator_of
from .factors import alike, factor_names, fill_defaults, identity
from .groups import TRAFFIC_FACTORS

# In logs made without suribench, trials whose packet counts differ by this factor had different traffic.
UNLIKE_TRAFFIC = 1.25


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
    # A sweep may be resumed after KVM came or went.
    cells = [part for cell in cells for part in _split(cell, [*map(accelerator_of, cell.attempts)]).values()]
    for name, trait in TRAITS.items():
        cells = _told_apart(cells, name, trait)
    return cells


def flow_copies(trial: Trial, __: Cell) -> FactorValue:
    """The probes of a search each have a rate of their own, and so their own number of copies."""
    if trial.probe or trial.flows_reused is None or trial.factors.get("flows") == "shared":
        return None
    return (trial.flow_copies or "reused") if trial.flows_reused else "enough"


def _version(trial: Trial, __: Cell) -> FactorValue:
    return None if trial.cell else trial.engine.version


def _packets_sent(trial: Trial, cell: Cell) -> FactorValue:
    if trial.cell or trial.status != "ok" or not (sent := trial.measures.get("sent")):
        return None
    return next(int(first) for first in cell.sample("sent") if first * UNLIKE_TRAFFIC >= sent)


# No median may mix trials that differ in one of these. Where they do, it becomes a factor of this name.
TRAITS = {"flow_copies": flow_copies, "suricata_version": _version, "packets_sent": _packets_sent}


def _told_apart(cells: list[Cell], name: str, trait: Callable[[Trial, Cell], FactorValue]) -> list[Cell]:
    parts = {cell: _split(cell, [trait(trial, cell) for trial in cell.attempts]) for cell in cells}
    # Cells that compete must have had the same traffic too.
    others = set(factor_names(cells)) - set(TRAFFIC_FACTORS)
    sets = alike(cells, but=others) if name in TRAFFIC_FACTORS else ([cell] for cell in cells)
    if all(len({value for cell in peers for value in parts[cell] if value}) < 2 for peers in sets):
        return cells
    return [
        replace(part, factors=part.factors | {name: value}) for cell in cells for value, part in parts[cell].items()
    ]


def _split(cell: Cell, values: Sequence[FactorValue]) -> dict[FactorValue, Cell]:
    """Split a cell by one value for each attempt. Attempts without a value join the first that has one."""
    usual, parts = next(filter(None, values), None), defaultdict(list)
    for trial, value in zip(cell.attempts, values, strict=True):
        parts[value or usual].append(trial)
    if len(parts) < 2:
        return {usual: cell}
    return {value: replace(cell, attempts=part, _samples={}) for value, part in parts.items()}
