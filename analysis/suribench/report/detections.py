"""The section on what the cells detected differently, and on the rules that each build rejected."""

from __future__ import annotations

from ..cells.cell import Cell
from ..experiment import Experiment
from ..text import listed, number
from .section import Entry, Section, Table

MOST_PER_CELL, MOST_REJECTED = 25, 500
DIFFERENCES_CAPTION = (
    "Each cell against the first of those that were offered the same traffic, where a count differs by more than its "
    f"noise, and up to {MOST_PER_CELL} of them. Transactions are what Suricata's parsers counted, whether or not they "
    "were logged. A search's counts are for one pass of the trace. `detections.csv` has every count."
)


def detection_section(experiment: Experiment) -> Section:
    rows = [
        {
            "Cell": Entry(experiment.label(cell)),
            "Detected": Entry(change.title),
            "Count": Entry(number(change.after), "" if change.confirmed else "unconfirmed", bad=change.is_loss),
            "Instead of": Entry(number(change.before)),
            "In": Entry(experiment.label(first)),
        }
        for cell, (first, found) in experiment.detection_changes.items()
        for change in found[:MOST_PER_CELL]
    ]
    differences = Table("Differences in detection", rows, DIFFERENCES_CAPTION, ("Cell", "Detected", "In"))
    return Section("detections", "Detections", [differences, _rejected(experiment)])


def _rejected(experiment: Experiment) -> Table:
    cells: dict[tuple[str, str, str], list[Cell]] = {}
    for cell in experiment.cells:
        for rule, reason in cell.rejected_rules.items():
            cells.setdefault((rule, cell.version, reason), []).append(cell)
    rows = [
        {
            "Rule": Entry(rule),
            "Suricata": Entry(version),
            "Cells": Entry("all" if found == experiment.cells else listed([experiment.label(c) for c in found], 3)),
            "Reason": Entry(reason),
        }
        for (rule, version, reason), found in list(cells.items())[:MOST_REJECTED]
    ]
    more = f"{len(cells) - len(rows):,} more are in the trials' console logs." if len(cells) > len(rows) else ""
    return Table("Rejected rules", rows, more, ("Rule", "Suricata", "Cells", "Reason"))
