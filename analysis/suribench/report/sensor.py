"""The section on what the lab changed in the user's own configuration."""

from __future__ import annotations

from ..experiment import Experiment
from .section import Entry, Section, Table

COLUMNS = ("Setting", "Yours", "In the trial")
CAPTION = "Everything else is as in your file, or as the matrix and the tuning say."


def sensor_section(experiment: Experiment) -> Section:
    tables = [
        Table(
            f"{label}: yours, and in the trial",
            [dict(zip(COLUMNS, map(Entry, row), strict=False)) for row in base.get("changes", ())],
            CAPTION,
            COLUMNS,
        )
        for label, base in experiment.provenance.get("base_configs", {}).items()
    ]
    return Section("sensor", "Your configuration", tables)
