"""What a reader must know before trusting any figure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..cells.cell import Cell
from ..cells.pairs import pair_notices, pairs_of
from ..discover import FOLDER
from ..experiment import Experiment
from ..record import Trial
from ..search.bisected import BisectedSearch
from ..stopping import ENOUGH_TRIALS
from ..text import counted, leaves, listed
from .complaints import complaints


def notices(experiment: Experiment) -> list[str]:
    sources = (_of_engines, _of_provenance, _of_pairs, complaints, unmeasured, _of_trials, _of_cells)
    return list(dict.fromkeys(notice for source in sources for notice in source(experiment)))


def unmeasured(experiment: Experiment) -> Iterator[str]:
    """Notices of what is missing from trials that an earlier release stored."""
    earlier = [t for t in experiment.attempts if t.cell and t.status == "ok" and "lost_time_s" not in t.measures]
    if earlier:
        unnamed = any(trial.signatures is None for cell in experiment.cells for trial in cell.trials)
        yield (
            f"An earlier suribench stored {counted(len(earlier), 'trial')} without measuring the time lost to other "
            "work and to pauses. They cannot tell whether a busy host caused their loss"
            f"{', or which signatures fired' * unnamed}."
        )


def _of_engines(experiment: Experiment) -> Iterator[str]:
    if experiment.mismatches:
        parts = list(dict.fromkeys(part for __, parts in experiment.mismatches.values() for part in parts))
        yield f"Some trials did not run the same {listed(parts)} as their peers, so a difference may come from that."
    if emulated := sum(cell.emulated for cell in experiment.cells):
        yield (
            f"The guest was emulated, without KVM, in {counted(emulated, 'cell')}. "
            "The counts are real, but its CPU use and the rate it can take are not those of a real VM."
        )
    if profiled := sum(bool(cell.profiler) for cell in experiment.cells):
        yield (
            f"A profiler ran in {counted(profiled, 'cell')}. It slows the engine, "
            "so a profiled cell is compared only with others under the same profiler."
        )


def _of_provenance(experiment: Experiment) -> Iterator[str]:
    provenance = experiment.provenance
    if provenance.get("shared_machine") or provenance.get("shared_kernel"):
        kernel = " and one kernel" if provenance.get("shared_kernel") else ""
        yield (
            f"The hosts shared one machine{kernel}, so sender and receiver competed for it. "
            "The counts are real, but the rates are not those of dedicated hardware."
        )
    for path, value in leaves(provenance):
        if not value or not isinstance(value, list | str):
            continue
        items = [str(item) for item in value] if isinstance(value, list) else [value]
        subject = f"{' '.join(path[:-1])}: " if len(path) > 1 else ""
        if path[-1] == "notes":
            yield from (subject + item for item in items)
        elif path[-1] == "changes":
            yield f"{subject}the lab changed {counted(len(items), 'setting')}; see Your configuration in the report."
        elif path[-1] == "not_applied":
            yield f"{subject}not applied on this host: {listed(items, 12)}."


def _of_pairs(experiment: Experiment) -> Iterator[str]:
    for name, pair in experiment.provenance.get("pairs", {}).items():
        if pair.get("lost"):
            yield f"The pair of {name} {pair['lost']}, and the others ran its trials."
    if not experiment.is_search:
        yield from pair_notices(experiment.cells)
    elif len(pairs := pairs_of(experiment.cells)) > 1:
        yield (
            f"The searches were shared among {listed(pairs)}, so a difference between pairs may look like one between "
            "cells. `trials.csv` names each probe's receiver."
        )


def _of_trials(experiment: Experiment) -> Iterator[str]:
    attempts = experiment.attempts
    statuses = Counter(trial.status for trial in attempts if trial.status != "ok")
    if statuses:
        left_out = listed([counted(count, f"{status} trial") for status, count in statuses.items()])
        reason = Counter(trial.reason for trial in attempts if trial.status != "ok").most_common(1)[0][0]
        yield f"Left out of every median: {left_out}. Most common reason: {reason or 'none recorded'}"
    by_note: dict[str, list[str]] = {}
    for trial in attempts:
        for note in trial.notes:
            by_note.setdefault(note, []).append(trial.id)
    for note, ids in by_note.items():
        yield f"{note} ({ids[0] if len(ids) == 1 else counted(len(ids), 'trial')})"


def _of_cells(experiment: Experiment) -> Iterator[str]:
    cells = experiment.cells
    if reused := [experiment.label(cell) for cell in cells if _reused_flows(cell)]:
        yield (
            f"Flows were reused in {listed(reused)}. Suricata takes a repeated flow for retransmissions, "
            "so it does other work and raises fewer alerts than on new connections, and no canary is checked."
        )
    if experiment.is_search:
        if any(len(cell.searches) == 1 and isinstance(cell.searches[0], BisectedSearch) for cell in cells):
            yield "The bounds of a single search leave out the noise from run to run. Set repetitions to see it."
        return
    if short := [cell for cell in cells if cell.planned and cell.results < cell.planned]:
        where = f" in {listed([experiment.label(cell) for cell in short])}" if len(cells) > 1 else ""
        yield f"Fewer valid trials than planned{where}."
    if few := sum(0 < len(cell.trials) < ENOUGH_TRIALS for cell in cells):
        yield f"No 95% interval for {counted(few, 'cell')}: one needs {ENOUGH_TRIALS} valid trials."
    if numbered := [t.id for cell in cells if len(cell.attempts) > 1 for t in cell.attempts if _is_numbered(t)]:
        yield (
            f"The folders {listed(numbered)} count as repetitions. "
            "If the numbers mean something else, name the folders key=value, such as threads=2."
        )
    if FOLDER in experiment.varying:
        yield (
            "Folders that are not named key=value count as different cells. "
            "If some are repetitions of one, name them repetition=1, repetition=2 and so on."
        )


def _is_numbered(trial: Trial) -> bool:
    return not trial.cell and trial.repetition is None and any(map(str.isdecimal, trial.id.split("/")))


def _reused_flows(cell: Cell) -> bool:
    probes = (probe for search in cell.searches for probe in search.evidence)
    return cell.flows_reused or any(probe.flows_reused for probe in probes)
