"""What a section of the report is made of. All text is plain: the page escapes it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..cells.cell import Cell
from ..experiment import Experiment
from ..text import number
from .plot import Figure


class Entry(NamedTuple):
    """One place in a table. The note is set small, below the text."""

    text: str
    note: str = ""
    bad: bool = False

    @property
    def plain(self) -> str:
        return f"{self.text} ({self.note})" if self.text and self.note else self.text or self.note


@dataclass
class Table:
    title: str
    # Entries by column name. A row may leave columns out, and a column without any text is not shown.
    rows: Sequence[Mapping[str, Entry]]
    # `Names` in backticks are set as code.
    caption: str = ""
    # These columns are aligned left, and all others right.
    text_columns: Sequence[str] = ("Cell",)
    # The columns that the terminal shows too.
    on_terminal: Sequence[str] = ()
    # The factors that hold for every row.
    common: str = ""

    @property
    def columns(self) -> list[str]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(name in row and row[name].plain for row in self.rows)]


@dataclass
class Section:
    """Tables without rows and figures without views are left out, and so is a section that has nothing else."""

    id: str
    title: str
    tables: list[Table] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    # Where the section goes: in place of the ranking, after the findings, or after the standard figures.
    place: Literal["top", "middle", "end"] = "middle"

    def __post_init__(self) -> None:
        self.tables = [table for table in self.tables if table.rows]
        self.figures = [figure for figure in self.figures if figure.views]


def cell_table(
    experiment: Experiment, title: str, rows: Mapping[Cell, Mapping[str, Entry]], caption: str, **style: Any
) -> Table:
    """A table whose first column, "Cell", names the cell of each row."""
    common, names = experiment.short_labels(list(rows))
    named = [{"Cell": Entry(names[cell]), **row} for cell, row in rows.items()]
    return Table(title, named, caption, common=common, **style)


def median_entry(cell: Cell, measure: str) -> Entry:
    low, high = map(number, cell.interval(measure))
    return Entry(number(cell.median(measure)), f"{low}\u2013{high}" if low != high else "")
