"""Everything that one folder of results holds, grouped and ranked."""

from __future__ import annotations

import contextlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from .cells.cell import Cell
from .cells.checksums import Mismatches, mismatches
from .cells.detections import Change, changes, detects_less, loses_more, sighted_first
from .cells.factors import factor_names, label, levels, marked, telling, varying
from .cells.groups import Group, dividing_factors, group_by_traffic, naming
from .cells.load_axis import LoadAxis, load_axis
from .cells.overhead import Overhead, overheads
from .cells.profiles import Profiles, read_profiles
from .cells.ranking import Standing, rank
from .cells.rates import best_rate
from .cells.scaling import Speedup, scaling
from .cells.sorting import make_cells
from .cells.timeline import Curve, curves
from .discover import find_trials
from .logs import add_detections, trial_from_logs
from .record import InputError, Trial
from .search import searches_of
from .search.bisected import CONFIRMATION
from .search.probes import Settings
from .store import read_sweep, read_trials
from .text import value_text

# Factors that a tuning sets, so that its name already implies them.
PROFILE_FACTORS = ("xdp", "cluster_type", "rss_key", "rss_queues", "nic_ring")


class Experiment:
    def __init__(self, folder: Path | str, baseline: Mapping[str, object] | None = None) -> None:
        self.folder = Path(folder)
        self.sweep, trials = _read(self.folder)
        self.cells = make_cells(trials, self.sweep.get("cells", []))
        if not self.cells:
            raise InputError(f"{folder} holds no sweep.json, eve.json or stats.log. Name a folder of results or logs.")
        self.factors = factor_names(self.cells)
        self.varying = varying(self.cells)
        if self.is_search:
            for cell in self.cells:
                cell.searches = searches_of(Settings(**self.sweep["search"]), cell.attempts)
                cell.trace_packets = self.provenance.get("traces", {}).get(cell.factors.get("trace"), {}).get("packets")
            # Each cell has a rate of its own, so none had the same traffic as another.
            self.groups = [Group("", [cell], None) for cell in self.cells]
        else:
            self.groups = group_by_traffic(self.cells, {k: value_text(v) for k, v in (baseline or {}).items()})
        self.group_of = {cell: group for group in self.groups for cell in group.cells}

    @property
    def name(self) -> str:
        return self.sweep.get("matrix", {}).get("name") or self.folder.resolve().name

    @property
    def is_search(self) -> bool:
        return bool(self.sweep.get("search"))

    @cached_property
    def by_rate(self) -> list[Cell]:
        """A search's cells, fastest first, except that each comes after the cells that detect more."""
        return sighted_first(sorted(self.cells, key=lambda cell: -(best_rate(cell.searches).pps or 0)))

    def rivals(self, cell: Cell) -> list[Cell]:
        """The measured cells that were offered the same traffic, in their order. In a search, the same trace."""
        peers = self.by_rate if self.is_search else [s.cell for s in self.standings[self.group_of[cell]] if s.rank]
        return [peer for peer in peers if peer.trials and peer.key(["trace"]) == cell.key(["trace"])]

    def sees_more_than(self, cell: Cell) -> Cell | None:
        """The first rival that detects more than this cell, for a reason other than lost packets."""
        rivals = self.rivals(cell) if cell.trials else []
        return next((rival for rival in rivals if detects_less(cell, rival) and not loses_more(cell, rival)), None)

    @cached_property
    def detection_changes(self) -> dict[Cell, tuple[Cell, list[Change]]]:
        """For each cell that detected other things than the first of its rivals: that one, and the changes."""
        firsts = {cell: rivals[0] for cell in self.cells if cell in (rivals := self.rivals(cell))[1:]}
        return {cell: (first, found) for cell, first in firsts.items() if (found := changes(first, cell))}

    @property
    def attempts(self) -> list[Trial]:
        return [trial for cell in self.cells for trial in cell.attempts]

    @cached_property
    def standings(self) -> dict[Group, list[Standing]]:
        return rank(self.groups)

    @cached_property
    def curves(self) -> dict[Cell, dict[str, Curve]]:
        return {cell: curves(cell) for cell in self.cells}

    @cached_property
    def overheads(self) -> dict[Cell, Overhead]:
        return {} if self.is_search else overheads(self.cells)

    @cached_property
    def scaling(self) -> dict[Cell, Speedup]:
        return {} if self.is_search else scaling(self.cells)

    @cached_property
    def load_axis(self) -> LoadAxis | None:
        return None if self.is_search else load_axis(self.cells)

    @cached_property
    def profiles(self) -> Profiles:
        return read_profiles(self.folder, self.cells)

    @cached_property
    def mismatches(self) -> Mismatches:
        return mismatches(self.cells)

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """The sweep's own record, or else the little that Suricata's logs say."""
        if self.sweep:
            return {"suribench": self.sweep.get("suribench"), **self.sweep.get("provenance", {})}
        engines = [trial.engine for trial in self.attempts]
        facts = {
            name: sorted({value for engine in engines if (value := getattr(engine, name)) is not None})
            for name in ("version", "profiling", "rules_loaded", "rules_rejected")
        }
        return {"suricata": {name: values for name, values in facts.items() if values}}

    @cached_property
    def configuration_factors(self) -> list[str]:
        """The factors that tell apart the cells which were offered the same traffic."""
        traffic = dividing_factors(self.cells)
        return telling(self.cells, [name for name in self.varying if name not in traffic], traffic)

    def configuration(self, cell: Cell) -> str:
        return marked(cell, label(cell, self.configuration_factors))

    def label(self, cell: Cell) -> str:
        return marked(cell, label(cell, [*self._naming_factors, *self.peculiarities(cell)]) or "all trials")

    def short_labels(self, cells: Sequence[Cell]) -> tuple[str, dict[Cell, str]]:
        """What the labels of these cells have in common, and the rest of each."""
        common = [name for name in self._naming_factors if levels(cells, [name]) == 1]
        rest = [name for name in self._naming_factors if name not in common]
        if len(cells) < 2 or not rest:
            return "", {cell: self.label(cell) for cell in cells}
        names = {cell: marked(cell, label(cell, [*rest, *self.peculiarities(cell)])) for cell in cells}
        return label(cells[0], [name for name in common if cells[0].key([name])[0]]), names

    def peculiarities(self, cell: Cell) -> list[str]:
        """Factors that no name needs, but in which this cell departs from most, as an `include` entry does."""
        return [name for name, usual in self._usual.items() if cell.key([name]) != usual]

    @cached_property
    def _usual(self) -> dict[str, tuple[str, ...]]:
        said = {*self._naming_factors, *(PROFILE_FACTORS if "tuning" in self._naming_factors else ())}
        counts = {name: Counter(cell.key([name]) for cell in self.cells) for name in self.varying if name not in said}
        commonest = {name: count.most_common(1)[0] for name, count in counts.items()}
        return {name: value for name, (value, cells) in commonest.items() if 2 * cells > len(self.cells)}

    @cached_property
    def _naming_factors(self) -> list[str]:
        return [*naming(self.cells, dividing_factors(self.cells)), *self.configuration_factors]


def _completed(trial: Trial, results: Path) -> Trial:
    """Label a trial with the settings in force, and read the detections that old records lack from its logs."""
    trial = replace(trial, factors=trial.factors | trial.in_force)
    folder = results / "trials" / trial.id
    if trial.status == "ok" and "lost_time_s" not in trial.measures and (folder / "stats.log").exists():
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            replays = json.loads((folder / "asked.json").read_bytes())["traffic"]["replays"]
            trial.flow_copies = len({name for replay in replays for name in replay["files"]})
        if trial.probe.get("kind", CONFIRMATION) == CONFIRMATION:
            with contextlib.suppress(InputError):
                logged = trial_from_logs(folder, trial.id, {}, "stats.log")
                trial.parsed, trial.measures["alerts_discarded"] = (
                    logged.parsed,
                    logged.measures.get("alerts_discarded"),
                )
                add_detections(trial, folder.iterdir())
    return trial


def _read(folder: Path) -> tuple[dict[str, Any], list[Trial]]:
    if not folder.is_dir():
        problem = "is a file" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {problem}. Name the folder that holds the results or logs, unpacked.")
    try:
        sweep = read_sweep(folder)
        return (
            (sweep, [_completed(trial, folder) for trial in read_trials(folder)])
            if sweep
            else ({}, find_trials(folder))
        )
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.") from error
