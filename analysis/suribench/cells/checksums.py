"""Whether the setups, and the trials of each cell, ran the same software, by each running engine's checksums."""

from __future__ import annotations

from collections.abc import Sequence

from .cell import Cell
from .factors import alike, levels
from .overhead import LIMITS, bare_cell

PARTS = ("binary", "libraries", "rules", "config")

# For each cell that departs from a peer, or from itself between trials: that peer, and the parts that differ.
Mismatches = dict[Cell, tuple[Cell, list[str]]]


def checksums(cell: Cell, part: str) -> set[str]:
    return {str(trial.ran[part]) for trial in cell.trials if trial.ran.get(part)}


def references(cells: Sequence[Cell]) -> dict[Cell, Cell]:
    """For each cell with a peer in another setup, the cell whose software it must have run."""
    found: dict[Cell, Cell] = {}
    for peers in alike([cell for cell in cells if cell.trials], but=("setup", *LIMITS)):
        for twins in alike(peers, but=("setup",)):
            for cell in twins:
                reference = bare_cell(cell, peers) or twins[0]
                if levels([cell, reference], ["setup"]) > 1:
                    found |= {reference: found.get(reference, reference), cell: reference}
    return found


def mismatches(cells: Sequence[Cell]) -> Mismatches:
    return {
        cell: (reference, parts)
        for cell, reference in ({cell: cell for cell in cells} | references(cells)).items()
        if (parts := [part for part in PARTS if len(checksums(cell, part) | checksums(reference, part)) > 1])
    }
