"""Decide whether a candidate's results are worse than a baseline's."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import pandas as pd

from ..cells.cell import Cell
from ..cells.effects import SmallestEffect
from ..cells.factors import fill_defaults, telling
from ..experiment import Experiment
from ..record import InputError
from .differences import differences
from .matching import cell_name, find_partners, matching_factors, no_match_text, require_same_traces
from .rates import rate_rows
from .verdicts import sweep_rows

COLUMNS = ["cell", "measure", "baseline", "candidate", "baseline_trials", "candidate_trials", "p", "verdict"]


class Outcome(IntEnum):
    """The values are the command's exit codes."""

    PASSED = 0
    REGRESSION = 1
    UNDECIDED = 3


@dataclass
class Comparison:
    """`table` has a row per cell and measure; `differences` has one per fact that differs in the provenances."""

    outcome: Outcome
    table: pd.DataFrame
    differences: pd.DataFrame
    new_cells: list[str]


def compare(baseline: Path | str, candidate: Path | str, min_effect: float = 5, min_loss: float = 0.1) -> Comparison:
    """Compare two folders of results or logs, cell by cell. Raises InputError where no cell matches.

    A change matters above `min_effect` percent of the baseline; a change in loss must also exceed `min_loss`
    percentage points. The chance of a false regression is below 5% for the comparison as a whole.
    """
    effect = SmallestEffect(min_effect, min_loss)
    before, after = Experiment(baseline), Experiment(candidate)
    if before.is_search != after.is_search:
        search, other = (before, after) if before.is_search else (after, before)
        raise InputError(f"{search.folder} holds a search, and {other.folder} does not. Compare two of a kind.")
    require_same_traces(before, after)
    fill_defaults([*before.cells, *after.cells])
    names = matching_factors(before, after)
    partners = find_partners(before.cells, after.cells, names)
    if not partners:
        raise InputError(no_match_text(before, after, names))
    shown = telling([*before.cells, *after.cells], names)
    pairs = {cell_name(cell, shown): (cell, partners.get(cell, Cell({}))) for cell in before.cells}
    if before.is_search:
        rows = [row for name, pair in pairs.items() for row in rate_rows(name, *pair, effect)]
    else:
        rows = sweep_rows(pairs, effect)
    table = pd.DataFrame(rows, columns=COLUMNS)
    verdicts = set(table["verdict"])
    undecided = Outcome.UNDECIDED if "too few trials" in verdicts else Outcome.PASSED
    return Comparison(
        Outcome.REGRESSION if "regression" in verdicts else undecided,
        table,
        differences(before, after, names, pairs),
        [cell_name(cell, shown) for cell in after.cells if cell not in partners.values()],
    )
