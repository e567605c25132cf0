"""The section on the pairs of hosts that shared a sweep."""

from __future__ import annotations

from math import isnan

from ..cells.pairs import COMPARED, Difference, difference, mix, on_pair, pairs_of
from ..experiment import Experiment
from ..text import listed
from .section import Entry, Section, Table, median_entry

TITLES = {measure: words[0].upper() + words[1:] for measure, words in COMPARED.items()}


def pair_section(experiment: Experiment) -> Section:
    pairs = pairs_of(experiment.cells)
    return Section("pairs", "Pairs", [_overall(experiment, pairs), _by_cell(experiment)] if len(pairs) > 1 else [])


def _overall(experiment: Experiment, pairs: list[str]) -> Table:
    lost = {name: pair.get("lost", "") for name, pair in experiment.provenance.get("pairs", {}).items()}
    rows = []
    for pair in pairs:
        trials = [trial for cell in experiment.cells for trial in cell.trials if trial.receiver == pair]
        senders = sorted({sender for trial in trials for sender in str(trial.sender).split(", ")})
        row = {"Receiver": Entry(pair, lost.get(pair, "")), "Sender": Entry(listed(senders))}
        row["Valid trials"] = Entry(f"{len(trials):,}")
        if pair != pairs[0]:
            row |= {title: _entry(difference(experiment.cells, pairs[0], pair, name)) for name, title in TITLES.items()}
        rows.append(row)
    caption = (
        "How far a pair's trials lie from the first pair's in the same cells, as a share of each cell's median, with "
        "the 95% interval. Cells in which a measure never varied are left out of its figure."
    )
    return Table("The pairs against the first", rows, caption, ["Receiver", "Sender"], on_terminal=list(rows[-1]))


def _entry(found: Difference | None) -> Entry:
    if not found:
        return Entry("")
    interval = "" if isnan(found.low) else f"{found.low:+.1f} to {found.high:+.1f}"
    return Entry(f"{found.amount:+.1f}%", interval, bad=found.is_clear)


def _by_cell(experiment: Experiment) -> Table:
    common, names = experiment.short_labels(experiment.cells)
    rows = [
        {"Cell": Entry(names[cell]), "Receiver": Entry(pair), "Valid trials": Entry(str(count))}
        | {title: median_entry(part, measure) for part in [on_pair(cell, pair)] for measure, title in TITLES.items()}
        for cell in experiment.cells
        for pair, count in mix(cell).items()
    ]
    caption = "Medians. CPU is in percent of one core, and memory in MiB."
    return Table("Each cell on each pair", rows, caption, ["Cell", "Receiver"], common=common)
