"""Write the tables and the report of one folder."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from .experiment import Experiment
from .record import InputError
from .report import render_report
from .tables import PROFILE_TABLES, detections_table, summary_table, trials_table, write_csv
from .terminal import terminal_text
from .text import printable


def summarize(dir: Path | str, out: Path | str | None = None, baseline: Mapping[str, object] | None = None) -> str:
    """Write trials.csv, summary.csv and report.html to `out`, by default to `dir`. Prints nothing.

    Returns the text for the terminal, without a final newline: the table, then the answer, the findings, the notices
    and the report's path. Raises InputError, whose message is meant for the user, where `dir` cannot be read or `out`
    cannot be written.
    """
    experiment = Experiment(dir, baseline)
    target = Path(dir if out is None else out)
    try:
        target.mkdir(parents=True, exist_ok=True)
        write_csv(trials_table(experiment), target / "trials.csv")
        write_csv(summary_table(experiment), target / "summary.csv")
        for name, make in {"detections": detections_table, **PROFILE_TABLES}.items():
            if not (table := make(experiment)).empty:
                write_csv(table, target / f"{name}.csv")
        (target / "report.html").write_text(render_report(experiment), encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot write to {target}: {error.strerror}. Name another folder with --out.") from error
    return f"{terminal_text(experiment)}\n\nReport: {printable(str(target / 'report.html'))}"
