"""The Python API for one folder of results."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from .conclusions.findings import find
from .conclusions.notices import notices
from .experiment import Experiment
from .tables import PROFILE_TABLES, detections_table, summary_table, timeline_table, trials_table


class Results:
    """The tables of one folder. Each is computed on first use; nothing is written."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment

    @cached_property
    def trials(self) -> pd.DataFrame:
        """One row per trial, invalid and failed ones too, as in trials.csv."""
        return trials_table(self._experiment)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row per cell, as in summary.csv."""
        return summary_table(self._experiment)

    @cached_property
    def timeline(self) -> pd.DataFrame:
        """One row per cell, series and checkpoint: the factors, `series`, `seconds`, `median` and `trials`."""
        return timeline_table(self._experiment)

    @cached_property
    def detections(self) -> pd.DataFrame:
        """One row per cell and signature, event type or parsed protocol, as in detections.csv."""
        return detections_table(self._experiment)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """One row per finding and cell: `kind`, `title`, `cell`, `evidence` and `next_step`."""
        rows = [
            (finding.kind, finding.title, cell, evidence, finding.next_step)
            for finding in find(self._experiment)
            for cell, evidence in finding.evidence
        ]
        return pd.DataFrame(rows, columns=["kind", "title", "cell", "evidence", "next_step"])

    @cached_property
    def profiles(self) -> dict[str, pd.DataFrame]:
        """The tables `functions`, `threads`, `locks` and `syscalls`, as in profile_functions.csv and so on."""
        return {name.removeprefix("profile_"): make(self._experiment) for name, make in PROFILE_TABLES.items()}

    @property
    def notices(self) -> list[str]:
        """What qualifies every figure, such as that the hosts shared one machine."""
        return notices(self._experiment)

    @property
    def provenance(self) -> dict[str, Any]:
        """What the trials ran on, as a nested mapping."""
        return self._experiment.provenance


def load(folder: Path | str, baseline: Mapping[str, object] | None = None) -> Results:
    """Read a sweep's results, or logs made without suribench. Raises InputError where that is not possible.

    `baseline`, such as {"setup": "docker"}, picks the cell that overhead and speed-up refer to.
    """
    return Results(Experiment(folder, baseline))
