"""The profiles as DataFrames. Each row starts with its cell's factors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..cells.profiles import STATES, Calls, site_text
from ..experiment import Experiment
from .measures import with_factors


def functions_table(experiment: Experiment) -> pd.DataFrame:
    rows = []
    for cell, profile in experiment.profiles.cpu.items():
        own, clock = profile.own_shares(), ", ".join(sorted(profile.clocks))
        for frame, total in sorted(profile.total_shares().items(), key=lambda item: -own.get(item[0], 0)):
            shares = (100 * own.get(frame, 0), 100 * total)
            rows.append((cell, frame.library, str(frame), *shares, profile.samples, clock))
    return _table(experiment, rows, ["library", "function", "own_percent", "total_percent", "cell_samples", "clock"])


def threads_table(experiment: Experiment) -> pd.DataFrame:
    rows = [
        (cell, thread, *(seconds.get(state, 0.0) for state in STATES))
        for cell, profile in experiment.profiles.cpu.items()
        for thread, seconds in profile.threads.items()
    ]
    return _table(experiment, rows, ["thread", *(f"{state}_s" for state in STATES)])


def locks_table(experiment: Experiment) -> pd.DataFrame:
    rows = [
        (cell, site_text(site), profile.lock_waits[site], seconds)
        for cell, profile in experiment.profiles.cpu.items()
        for site, seconds in sorted(profile.lock_seconds.items(), key=lambda item: -item[1])
    ]
    return _table(experiment, rows, ["asked_for_by", "waits", "waited_s"])


def syscalls_table(experiment: Experiment) -> pd.DataFrame:
    rows = [(cell, name, *call) for cell, calls in experiment.profiles.syscalls.items() for name, call in calls.items()]
    return _table(experiment, rows, ["call", *Calls._fields])


def _table(experiment: Experiment, rows: Sequence[Sequence[Any]], columns: list[str]) -> pd.DataFrame:
    return with_factors(experiment, [row[0] for row in rows], pd.DataFrame([row[1:] for row in rows], columns=columns))


# Each is written as NAME.csv where it has rows.
PROFILE_TABLES = {
    "profile_functions": functions_table,
    "profile_threads": threads_table,
    "profile_locks": locks_table,
    "profile_syscalls": syscalls_table,
}
