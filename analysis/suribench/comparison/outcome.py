"""Decide whether a candidate's results are worse than a baseline's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import pandas as pd

from ..cells.cell import Cell
from ..cells.effects import SmallestEffect
from ..cells.factors import fill_defaults, telling
from ..conclusions.notices import unmeasured
from ..experiment import Experiment
from ..record import InputError
from ..text import listed, number
from .detections import compare_detections, unknown_signatures
from .differences import differences
from .incidents import incident_rows
from .matching import cell_name, find_partners, matching_factors, no_match_text, require_same_flows, require_same_traces
from .rates import rate_rows
from .verdicts import sweep_rows

COLUMNS = ["cell", "measure", "baseline", "candidate", "baseline_trials", "candidate_trials", "p", "verdict"]
# The verdicts that prove no regression, and allow no pass either.
WITHHOLDING = ("too few trials", "crashed")


class Outcome(IntEnum):
    """The values are the command's exit codes."""

    PASSED = 0
    REGRESSION = 1
    UNDECIDED = 3


@dataclass
class Comparison:
    """`table` has a row per cell and measure; `differences` has one per fact that differs in the provenances.

    `signatures` has one per cell and signature that was added, removed or changed. `notes` say what a run cannot know.
    """

    outcome: Outcome
    table: pd.DataFrame
    differences: pd.DataFrame
    new_cells: list[str]
    signatures: pd.DataFrame
    notes: list[str]


def compare(baseline: Path | str, candidate: Path | str, min_effect: float = 5, min_loss: float = 0.1) -> Comparison:
    """Compare two folders of results or logs, cell by cell. Raises InputError where no cell matches.

    A change matters above `min_effect` percent of the baseline; a change in loss must also exceed `min_loss`
    percentage points. The chance of a false regression is below 5% for the comparison as a whole.
    """
    effect = SmallestEffect(min_effect, min_loss)
    before, after = Experiment(baseline), Experiment(candidate)
    if before.is_search != after.is_search:
        search, other = (before, after) if before.is_search else (after, before)
        raise InputError(f"{search.folder} holds a search, and {other.folder} does not. Compare the same kind of run.")
    require_same_traces(before, after)
    fill_defaults([*before.cells, *after.cells])
    names = matching_factors(before, after)
    partners = find_partners(before.cells, after.cells, names)
    if not partners:
        raise InputError(no_match_text(before, after, names))
    shown = telling([*before.cells, *after.cells], names)
    pairs = {cell_name(cell, shown): (cell, partners.get(cell, Cell({}))) for cell in before.cells}
    require_same_flows(pairs)
    if before.is_search:
        rows = [row for name, pair in pairs.items() for row in rate_rows(name, *pair, effect)]
    else:
        rows = sweep_rows(pairs, effect)
    # A warm engine has yet to log what a stopped one has, so the two kinds of search count differently.
    unlike = [
        name for name, pair in pairs.items() if len({type(search) for cell in pair for search in cell.searches}) > 1
    ]
    lost, signatures = compare_detections({name: pairs[name] for name in pairs if name not in unlike}, effect)
    table = pd.DataFrame([*incident_rows(pairs), *rows, *lost], columns=COLUMNS)
    verdicts = set(table["verdict"])
    undecided = Outcome.UNDECIDED if verdicts.intersection(WITHHOLDING) else Outcome.PASSED
    return Comparison(
        Outcome.REGRESSION if "regression" in verdicts else undecided,
        table,
        differences(before, after, names, pairs),
        [cell_name(cell, shown) for cell in after.cells if cell not in partners.values()],
        signatures,
        list(_notes(before, after, unknown_signatures(pairs), unlike)),
    )


def _notes(before: Experiment, after: Experiment, without_signatures: list[str], unlike: list[str]) -> Iterator[str]:
    for name, side in (("baseline", before), ("candidate", after)):
        yield from (f"In the {name}: {notice}" for notice in unmeasured(side))
        if discarded := max(cell.median("alerts_discarded", 0) for cell in side.cells):
            yield f"In the {name}, Suricata discarded up to {number(discarded)} alerts a trial (alert_queue_overflow)."
    if unlike:
        yield f"Detections were not compared in {listed(unlike)}. Repeat the search that an earlier release stored."
    if without_signatures:
        yield (
            f"Only the total of alerts was compared in {listed(without_signatures)}: one run has no log that names "
            "their signatures. A signature that no longer fires may hide behind another."
        )
