"""Fill the report's template."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import isnan
from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from .. import __version__
from ..cells.baseline import against_baseline
from ..cells.cell import Cell, live
from ..cells.effects import all_know, has_runtime
from ..cells.overhead import same_work
from ..conclusions.answer import answer
from ..conclusions.findings import find
from ..conclusions.notices import notices
from ..experiment import Experiment
from ..text import counted, leaf_text, leaves
from .by_cell import alert_figure, ledger_figure, ranking_figure, thread_figure
from .by_line import load_figure, time_figures
from .section import median_entry
from .sections import sections

HERE = Path(__file__).parent
COLUMNS = {
    "loss_percent": "Loss %",
    "inspected_percent": "Inspected %",
    "decoded": "Decoded",
    "dropped": "Dropped",
    "alerts": "Alerts",
    "cpu_percent": "CPU %",
    "setup_cpu_percent": "Setup CPU %",
    "host_cpu_percent": "Host CPU %",
    "memory_mib": "MiB",
}


def render_report(experiment: Experiment) -> str:
    figures = [
        ranking_figure(experiment),
        ledger_figure(experiment),
        load_figure(experiment),
        *time_figures(experiment),
        thread_figure(experiment),
        alert_figure(experiment),
    ]
    added = sections(experiment)
    drawn = [*figures, *(figure for section in added for figure in section.figures)]
    templates = Environment(
        loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(counted=counted, ratio=_ratio, signed=_signed, code=_code)
    return templates.get_template("report.html.j2").render(
        experiment=experiment,
        version=__version__,
        answer=answer(experiment),
        notices=notices(experiment),
        findings=find(experiment),
        columns=_columns(experiment.cells),
        against_baseline=against_baseline,
        median_entry=median_entry,
        same_work=same_work,
        sections=added,
        figures=[figure for figure in figures if figure.views],
        missing_figures=[figure.title.lower() for figure in figures[1:] if not figure.views],
        left_out=[(cell, trial) for cell in experiment.cells for trial in cell.attempts if trial.status != "ok"],
        warnings=Counter(warning for trial in experiment.attempts for warning in trial.engine.warnings).most_common(),
        provenance=_provenance(experiment),
        figure_data=_script_data({figure.id: figure.views for figure in drawn}),
        style=Markup((HERE / "report.css").read_text(encoding="utf-8")),
        scripts=[Markup(get_plotlyjs()), Markup((HERE / "report.js").read_text(encoding="utf-8"))],
    )


def _columns(cells: Sequence[Cell]) -> dict[str, str]:
    columns = {measure: title for measure, title in COLUMNS.items() if any(cell.knows(measure) for cell in cells)}
    if all_know(live(cells), "loss_percent"):
        columns.pop("dropped", None)
    if "host_cpu_percent" in columns or not has_runtime(cells):
        columns.pop("setup_cpu_percent", None)
    return columns


def _provenance(experiment: Experiment) -> dict[str, list[tuple[str, str]]]:
    """Facts by section."""
    fixed = {name: value for name, value in experiment.cells[0].factors.items() if name not in experiment.varying}
    sweep = {name: value for name, value in experiment.sweep.items() if name not in ("cells", "provenance")}
    sections: dict[str, list[tuple[str, str]]] = {}
    for (section, *path), value in leaves({"sweep": sweep, "fixed factors": fixed, **experiment.provenance}):
        if text := leaf_text(value):
            rows = sections.setdefault(section if path else "sweep", [])
            if (row := (".".join(path) or section, text)) not in rows:
                rows.append(row)
    return sections


def _script_data(data: Any) -> Markup:
    # No "<" may reach the script element: "</script>" in a factor's value would end it.
    return Markup(orjson.dumps(data).decode().replace("<", "\\u003c"))


def _ratio(value: float) -> str:
    return "" if isnan(value) else f"{value:.2f}"


def _signed(percent: float) -> str:
    return "" if isnan(percent) else f"{round(percent):+,d}%"


def _code(text: str) -> Markup:
    """Set the `names` in the product's own sentences as code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in parts)
