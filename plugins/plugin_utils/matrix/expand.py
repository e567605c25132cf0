"""Axes, `exclude` and `include` to cells, as GitHub Actions expands a matrix."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ....analysis.suribench.stopping import Rule
from ..errors import InputError
from .factors import Factors, cell_id, complete, refuse_rivals, rivals
from .values import Value

MOST_CELLS = 100_000
# A bound on the work of expanding. It counts each factor of each cell, and each comparison with an entry.
MOST_VALUES = 5_000_000

Repetitions = tuple[int, Rule | None]


@dataclass
class MatrixCell:
    factors: Factors
    # The most repetitions, where a rule may stop the cell sooner.
    repetitions: int
    stopping: Rule | None = None
    # Where a campaign chooses a factor anew for each trial, the value that the cell is planned and checked with.
    assumed: Factors = field(default_factory=dict)

    @property
    def planned(self) -> Factors:
        return self.factors | self.assumed

    @property
    def least(self) -> int:
        return self.stopping.least if self.stopping else self.repetitions


@dataclass
class Include:
    factors: Factors
    repetitions: Repetitions | None = None


class _Grid:
    """The combinations of the axes. An entry finds its own without a look at the others, so work grows as they do."""

    def __init__(self, axes: dict[str, list[Value]], fixed: Factors) -> None:
        self.axes, self.fixed = axes, fixed
        self._offered = {name: {value} for name, value in fixed.items()} | {name: set(axes[name]) for name in axes}
        self._values = 0

    def has(self, entry: Factors) -> bool:
        return all(value in self._offered.get(name, ()) for name, value in entry.items())

    def admits(self, entry: Factors) -> bool:
        """Whether the entry can be added to some combination without changing it."""
        given = {name: value for name, value in entry.items() if any(rival in self._offered for rival in rivals(name))}
        return self.has(given)

    def rows(self, entry: Factors) -> Iterator[tuple[Value, ...]]:
        """The combinations that have the entry's value on each axis that it names."""
        choices = [[entry[name]] if name in entry else values for name, values in self.axes.items()]
        self.count(math.prod(map(len, choices)) * (len(choices) + len(entry)))
        return itertools.product(*choices)

    def count(self, values: int) -> None:
        self._values += values
        if self._values > MOST_VALUES:
            raise InputError(
                f"its cells and entries come to more than {MOST_VALUES:,} values, the size limit. "
                "Move fixed settings to a base_config, or split the matrix."
            )


def expand(
    axes: dict[str, list[Value]],
    fixed: Factors,
    excludes: list[Factors],
    includes: list[Include],
    repetitions: Repetitions,
    inherited: Callable[[Factors], Factors] = lambda named: {},
) -> list[MatrixCell]:
    """`inherited` gives the factors that a cell's own base_config decides, if the matrix does not."""
    _require_few(math.prod(map(len, axes.values())))
    refuse_rivals(axes | fixed)
    grid = _Grid(axes, fixed)
    cells = {row: MatrixCell(fixed | dict(zip(axes, row, strict=True)), *repetitions) for row in grid.rows(fixed)}
    for exclude in excludes:
        if not grid.has(exclude):
            shown = ", ".join(f"{name}: {value}" for name, value in exclude.items())
            raise InputError(f"the exclude entry {{{shown}}} matches no cell. Correct it, or remove it.")
        for row in grid.rows(exclude):
            cells.pop(row, None)

    # Without axes, the entries are a table of cells. The fixed values are a cell too if every entry departs from them.
    if not axes and any(grid.admits(include.factors) for include in includes):
        cells = {}
    added = []
    for include in includes:
        rows = grid.rows(include.factors) if grid.admits(include.factors) else ()
        matched = [cells[row] for row in rows if row in cells]
        for cell in matched:
            _overlay(cell.factors, include.factors)
            cell.repetitions, cell.stopping = include.repetitions or (cell.repetitions, cell.stopping)
        if not matched:
            grid.count(len(fixed) + len(include.factors))
            added.append(MatrixCell(_overlay(dict(fixed), include.factors), *(include.repetitions or repetitions)))
    if not cells and not added:
        raise InputError("exclude removes every cell. Remove an exclude entry.")
    _require_few(len(cells) + len(added))
    named = (*cells.values(), *added)
    return distinct([replace(cell, factors=complete(inherited(cell.factors) | cell.factors)) for cell in named])


def distinct(cells: list[MatrixCell]) -> list[MatrixCell]:
    """Cells that mean the same run once, as often as the most demanding of them."""
    by_id: dict[str, MatrixCell] = {}
    for cell in cells:
        first = by_id.setdefault(cell_id(cell.factors), cell)
        if rules := [rule for rule in (first.stopping, cell.stopping) if rule]:
            measures = tuple(dict.fromkeys(name for rule in rules for name in rule.measures))
            first.stopping = Rule(max(first.least, cell.least), min(rule.precision for rule in rules), measures)
        first.repetitions = max(first.repetitions, cell.repetitions)
    return list(by_id.values())


def _require_few(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"it makes more than {MOST_CELLS:,} cells, the size limit. Shorten or split the matrix.")


def _overlay(factors: Factors, entry: Factors) -> Factors:
    for name in entry:
        for rival in rivals(name):
            factors.pop(rival, None)
    factors.update(entry)
    return factors
