"""The measures by trial, by cell and over time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..cells.baseline import against_baseline
from ..cells.cell import INSPECTED, Cell, inspected_percent
from ..cells.groups import Group
from ..cells.overhead import Overhead
from ..cells.pairs import mix_text
from ..cells.ranking import Standing
from ..cells.rates import search_columns
from ..cells.scaling import Speedup
from ..experiment import Experiment
from ..record import MEASURES, TIMINGS, Trial

TRIAL_COLUMNS = {
    "loss_free": "boolean",
    "shortfalls": "str",
    "flows_reused": "boolean",
    "repetition": "Int64",
    "attempt": "Int64",
    "status": "str",
    "reason": "str",
    "trial": "str",
    "engine_version": "str",
    "receiver": "str",
    "sender": "str",
    "started": "str",
    "notes": "str",
    "accelerator": "str",
    "out_of_memory": "boolean",
    "probe": "str",
    "disturbed": "boolean",
}


def trials_table(experiment: Experiment) -> pd.DataFrame:
    measures = _measures(experiment)
    trials = experiment.attempts
    numbers = pd.DataFrame(
        [t.measures | {INSPECTED: inspected_percent(t)} for t in trials], columns=measures, dtype=float
    )
    details = pd.DataFrame([_details(trial) for trial in trials], columns=list(TRIAL_COLUMNS))
    details = details.astype({name: kind for name, kind in TRIAL_COLUMNS.items() if kind != "str"})
    owners = [cell for cell in experiment.cells for __ in cell.attempts]
    return with_factors(experiment, owners, pd.concat([numbers, details], axis=1))


def _details(trial: Trial) -> dict[str, Any]:
    return {
        **vars(trial),
        "trial": trial.id,
        "probe": trial.probe.get("kind"),
        "shortfalls": ", ".join(trial.shortfalls),
        "engine_version": trial.engine.version,
        "notes": " ".join(trial.notes),
        "accelerator": trial.ran.get("accelerator"),
    }


def summary_table(experiment: Experiment) -> pd.DataFrame:
    measures = _measures(experiment)
    standings = {standing.cell: standing for ranked in experiment.standings.values() for standing in ranked}
    rows = [
        _summary_row(standings[cell], experiment.group_of[cell], measures)
        | _over_bare(experiment.overheads.get(cell) or Overhead(cell, None))
        | _thread_speedup(experiment.scaling.get(cell))
        for cell in experiment.cells
    ]
    if experiment.is_search:
        return _search_summary(experiment, pd.DataFrame(rows))
    flags = dict.fromkeys(("loss_free", "flows_reused", "thread_speedup_capped"), "boolean")
    table = pd.DataFrame(rows).astype(flags | {"rank": "Int64"})
    return with_factors(experiment, experiment.cells, table)


def _search_summary(experiment: Experiment, confirmations: pd.DataFrame) -> pd.DataFrame:
    """A search's rates, and the measures of the probes that were loss-free at them. Cells' work is not compared."""
    rates = pd.DataFrame([search_columns(cell.searches) for cell in experiment.cells])
    kinds = {name: "boolean" if name.endswith("at_least") else float for name in rates if not name.endswith("limit")}
    own = confirmations.loc[:, :"flows_reused"].astype(dict.fromkeys(("loss_free", "flows_reused"), "boolean"))
    table = pd.concat([rates.astype(kinds), own, confirmations["accelerator"]], axis=1)
    return with_factors(experiment, experiment.cells, table)


def _summary_row(standing: Standing, group: Group, measures: Sequence[str]) -> dict[str, Any]:
    cell = standing.cell
    row: dict[str, Any] = {}
    for name in measures:
        row[name] = cell.median(name)
        row[f"{name}_low"], row[f"{name}_high"] = cell.interval(name)
    statuses = [trial.status for trial in cell.attempts]
    return row | {
        "trials": len(cell.trials),
        "invalid_trials": statuses.count("invalid"),
        "failed_trials": statuses.count("failed"),
        "loss_free": cell.loss_free,
        "shortfalls": ", ".join(
            [*sorted(cell.shortfalls), *([cell.shortfall_text] if cell.out_of_memory or cell.has_crashed else [])]
        ),
        "flows_reused": cell.flows_reused,
        "unstable": bool(cell.unstable_measures),
        "unstable_measures": ", ".join(cell.unstable_measures),
        "traffic": group.label,
        "rank": standing.rank,
        "verdict": standing.verdict,
        "gap": standing.gap,
        "baseline": cell is group.baseline,
        **against_baseline(cell, group.baseline),
        "accelerator": cell.accelerator or None,
        "out_of_memory_trials": cell.out_of_memory,
        "pairs": mix_text(cell) or None,
    }


def _over_bare(overhead: Overhead) -> dict[str, Any]:
    row: dict[str, Any] = {}
    shifts = {"cpu_points": overhead.cpu, "cpu_us_per_packet": overhead.cpu_per_packet, "memory_mib": overhead.memory}
    for name, shift in shifts.items():
        column = f"over_bare_{name}"
        row |= {column: shift.amount, f"{column}_low": shift.low, f"{column}_high": shift.high}
    return row | {"over_bare_cpu_from": overhead.cpu_measure, "over_bare_memory_from": overhead.memory_measure}


def _thread_speedup(step: Speedup | None) -> dict[str, Any]:
    return {"thread_speedup": step.speedup if step else np.nan, "thread_speedup_capped": step and step.capped}


def timeline_table(experiment: Experiment) -> pd.DataFrame:
    rows = [
        (cell, name, *point)
        for cell in experiment.cells
        for name, curve in experiment.curves[cell].items()
        for point in zip(*curve, strict=True)
    ]
    table = pd.DataFrame([row[1:] for row in rows], columns=["series", "seconds", "median", "trials"])
    return with_factors(experiment, [row[0] for row in rows], table)


def _measures(experiment: Experiment) -> list[str]:
    """The standard measures, then any that a trial adds."""
    return list(
        dict.fromkeys([*MEASURES, INSPECTED, *TIMINGS, *(name for t in experiment.attempts for name in t.measures)])
    )


def with_factors(experiment: Experiment, cells: Sequence[Cell], table: pd.DataFrame) -> pd.DataFrame:
    # A folder named alerts=on must not replace the count of alerts.
    taken = {*table.columns, *MEASURES, *TRIAL_COLUMNS, "trials"}
    factors = {
        f"factor.{name}" if name in taken else name: [cell.factors.get(name) for cell in cells]
        for name in experiment.factors
    }
    return pd.concat([pd.DataFrame(factors, index=table.index), table], axis=1)
