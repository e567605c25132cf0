"""Cells in lines of rising load."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .cell import Cell
from .factors import label, levels, marked, telling, varying
from .groups import LOAD_FACTORS, RATE_FACTORS


class LoadAxis(NamedTuple):
    """The load of each cell, and the cells that differ in nothing else, by label and in order of load."""

    title: str
    position: dict[Cell, float]
    lines: dict[str, list[Cell]]
    line_factors: list[str]


def load_axis(all_cells: Sequence[Cell]) -> LoadAxis | None:
    """The load factor with the most values; where rates were given in several ways, the rate sent."""
    cells = [cell for cell in all_cells if cell.results and not cell.offline]
    factors = varying(all_cells)
    names = [name for name in factors if name in LOAD_FACTORS]
    if not names or not cells:
        return None
    title = max(names, key=lambda name: levels(cells, [name]))
    position = {cell: value for cell in cells if isinstance(value := cell.factors.get(title), int | float)}
    along = [title]
    if len(position) < len(cells):
        if not all(cell.knows("achieved_pps") for cell in cells):
            return None
        position = {cell: round(cell.median("wanted_pps", cell.median("achieved_pps"))) for cell in cells}
        along, title = [title, *RATE_FACTORS], "packets/s"
    others = [name for name in factors if name not in along]
    # Only the trial's length may follow from the load; any other factor makes a line of its own.
    lengths = telling(cells, [name for name in others if name in ("loops", "duration")], along)
    others = telling(cells, [name for name in others if name not in ("loops", "duration") or name in lengths])
    lines: dict[str, list[Cell]] = {marked(cell, label(cell, others)): [] for cell in cells}
    for cell in sorted(cells, key=position.__getitem__):
        lines[marked(cell, label(cell, others))].append(cell)
    return LoadAxis(title, position, lines, others)
