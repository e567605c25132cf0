"""The summary as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from .cells.cell import Cell
from .cells.factors import telling
from .cells.groups import LOAD_FACTORS
from .cells.ranking import Standing
from .conclusions.answer import answer
from .conclusions.findings import LIMIT, Finding, find
from .conclusions.notices import notices
from .experiment import Experiment
from .report.section import Table
from .report.sections import sections
from .text import aligned, number, printable

WIDTH = 120
MEASURE_COLUMNS = {
    "sent": "sent",
    "decoded": "decoded",
    "dropped": "dropped",
    "bypassed": "bypassed",
    "loss %": "loss_percent",
    "inspected %": "inspected_percent",
    "alerts": "alerts",
    "CPU %": "cpu_percent",
    "host CPU %": "host_cpu_percent",
    "MiB": "memory_mib",
}
TEXT_COLUMNS = ("loss-free", "verdict")
# In the order in which these columns are dropped to make room for the factors.
OPTIONAL_COLUMNS = ("MiB", "sent", "verdict", "bypassed", "dropped")

Columns = dict[str, list[str]]


def terminal_text(experiment: Experiment) -> str:
    blocks = [
        [] if experiment.is_search else _table(experiment),
        *(_brief(table) for section in sections(experiment) for table in section.tables if table.on_terminal),
        _wrapped(answer(experiment)),
        _wrapped(map(_finding, find(experiment))),
        _wrapped(f"Note: {notice}" for notice in notices(experiment)),
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _brief(table: Table) -> list[str]:
    names = [name for name in table.columns if name in table.on_terminal]
    rows = [names, *([row[name].plain if name in row else "" for name in names] for row in table.rows)]
    lines = aligned(rows, [index for index, name in enumerate(names) if name in table.text_columns])
    return [
        *_wrapped([f"{table.title}{f' ({table.common})' if table.common else ''}"]),
        lines[0],
        "-" * max(map(len, lines)),
        *lines[1:],
    ]


def _finding(found: Finding) -> str:
    next_step = f" {found.next_step}" if found.kind.startswith(LIMIT) else ""
    return f"Finding: {found.title}. {': '.join(found.evidence[0])}{_more(len(found.evidence))}.{next_step}"


def _more(cells: int) -> str:
    return f" (and {cells - 1} more in the report)" if cells > 1 else ""


def _table(experiment: Experiment) -> list[str]:
    standings = [standing for ranked in experiment.standings.values() for standing in ranked]
    cells = [standing.cell for standing in standings]
    results = _result_columns(standings)
    lines, legend = _fitted(experiment, cells, results)
    table = [lines[0], "-" * max(map(len, lines))]
    rows = iter(lines[1:])
    for position, group in enumerate(experiment.groups):
        if position and len(experiment.groups) < len(cells):
            table.append("")
        table += [next(rows) for __ in group.cells]
    key = "Medians of the valid trials."
    if "rank" in results:
        key += " Ranks compare cells that were offered the same traffic."
    if any(cell.unstable_measures for cell in cells):
        key += " * unstable."
    return [*table, "", key, *legend]


def _fitted(experiment: Experiment, cells: list[Cell], results: Columns) -> tuple[list[str], list[str]]:
    """The fullest table that fits; failing that, numbered cells and a legend."""
    needed = {name for cell in cells for name in experiment.peculiarities(cell)}
    needed.update(name for name in ("profile", "generator") if name in experiment.varying)
    needed.update(telling(cells, sorted(experiment.varying, key=lambda name: name not in LOAD_FACTORS)))
    for names in (experiment.varying, [name for name in experiment.varying if name in needed]):
        factors = [[name.removeprefix("config."), *(cell.key([name])[0] for cell in cells)] for name in names]
        if any(cell.emulated for cell in cells):
            factors.append(["accelerator", *(cell.accelerator for cell in cells)])
        for dropped in range(len(OPTIONAL_COLUMNS) + 1):
            lines = _lines(factors, results, OPTIONAL_COLUMNS[:dropped])
            if max(map(len, lines)) <= WIDTH:
                return lines, []
    numbers = [str(position + 1) for position in range(len(cells))]
    legend = [f"{position}: {experiment.label(cell)}" for position, cell in zip(numbers, cells, strict=True)]
    return _lines([["cell", *numbers]], results, OPTIONAL_COLUMNS[:3]), _wrapped(legend)


def _lines(factors: list[list[str]], results: Columns, without: Iterable[str]) -> list[str]:
    columns = [*factors, *([name, *values] for name, values in results.items() if name not in without)]
    left = [index for index, column in enumerate(columns) if index < len(factors) or column[0] in TEXT_COLUMNS]
    return aligned(list(zip(*columns, strict=True)), left)


def _result_columns(standings: list[Standing]) -> Columns:
    cells = [standing.cell for standing in standings]
    columns = {"trials": [f"{len(cell.trials)}{'*' if cell.unstable_measures else ' '}" for cell in cells]}
    for title, measure in MEASURE_COLUMNS.items():
        columns[title] = [number(cell.median(measure)) for cell in cells]
    if not any(cell.median("bypassed", 0) for cell in cells):
        del columns["bypassed"]
    columns["loss-free"] = [cell.loss_free_text.replace("missed canaries", "canaries") for cell in cells]
    if any(standing.rank and standing.verdict != "only cell" for standing in standings):
        columns["rank"] = [str(standing.rank or "") for standing in standings]
        columns["verdict"] = [standing.verdict for standing in standings]
    return {title: values for title, values in columns.items() if any(values)}


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    wrapper = textwrap.TextWrapper(WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    return [line for text in paragraphs for line in wrapper.wrap(printable(text))]
