"""Telling cells apart by their factors, and naming them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..record import FactorValue
from ..text import value_text
from .cell import Cell

# The values to assume for trials that were stored before these factors existed.
DEFAULTS: dict[str, FactorValue] = {"nics": 1, "profile": "none", "reset": "engine"}


def fill_defaults(cells: Sequence[Cell]) -> None:
    """Give a sweep's cells the default of each factor that only other cells have."""
    for name in DEFAULTS.keys() & factor_names(cells):
        for cell in cells:
            if cell.factors.get(name) is None and (cell.planned or any(trial.cell for trial in cell.attempts)):
                cell.factors[name] = DEFAULTS[name]


def identity(factors: Mapping[str, FactorValue]) -> frozenset[tuple[str, str]]:
    said = {name: value for name, value in factors.items() if value not in (None, DEFAULTS.get(name))}
    return frozenset((name, value_text(value)) for name, value in said.items())


def factor_names(cells: Iterable[Cell]) -> list[str]:
    return list(dict.fromkeys(name for cell in cells for name in cell.factors))


def levels(cells: Iterable[Cell], names: Sequence[str]) -> int:
    """How many combinations of these factors occur."""
    return len({cell.key(names) for cell in cells})


def varying(cells: Sequence[Cell]) -> list[str]:
    return [name for name in factor_names(cells) if levels(cells, [name]) > 1]


def telling(cells: Sequence[Cell], names: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    """`names` without those that only follow from the others, as a tuning's settings follow from its name."""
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


def marked(cell: Cell, name: str) -> str:
    """A cell's name, with the warning that its figures are an emulator's."""
    return f"{name} (emulated)".strip() if cell.emulated else name


def alike(cells: Iterable[Cell], but: Iterable[str]) -> list[list[Cell]]:
    """The sets of cells that differ in no factor but these."""
    ignored = set(but)
    sets: dict[frozenset[tuple[str, str]], list[Cell]] = {}
    for cell in cells:
        sets.setdefault(identity({k: v for k, v in cell.factors.items() if k not in ignored}), []).append(cell)
    return list(sets.values())
