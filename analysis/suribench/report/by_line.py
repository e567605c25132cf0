"""Figures with a line for each configuration: against load, and over time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..cells.cell import Cell, live
from ..cells.effects import TITLES, all_know
from ..cells.factors import label
from ..cells.load_axis import LoadAxis
from ..cells.timeline import CUMULATIVE, Curve
from ..experiment import Experiment
from .plot import (
    LINES_PER_VIEW,
    TIME_AXIS,
    Figure,
    Spec,
    View,
    curve_trace,
    error_bars,
    line_trace,
    marker_style,
    paged,
    panel_layout,
)

LEVELS = (
    "cpu_percent",
    "host_cpu_percent",
    "sender_cpu_percent",
    "memory_mib",
    "host_memory_mib",
    "sender_memory_mib",
    "host_softirq_percent",
    "runtime_cpu_percent",
    "guest_cpu_percent",
    "runtime_memory_mib",
    "guest_memory_mib",
)
MOST_TICKS = 6
LOG_AXIS_FROM_RATIO = 30
AXIS_TITLES = {
    "load": "Concurrent replays",
    "pps": "Packets/s per replay",
    "mbps": "Mbit/s per replay",
    "multiplier": "Multiple of the recorded speed",
    "packets/s": "Packets/s offered",
}


def load_figure(experiment: Experiment) -> Figure:
    caption = "Medians with 95% intervals. A hollow marker is a cell that was not loss-free."
    figure = Figure("load", "Loss against load", caption, [])
    measures = ["loss_percent"] if all_know(live(experiment.cells), "loss_percent") else ["dropped", "decoded"]
    measures = [name for name in (*measures, "cpu_percent") if all_know(live(experiment.cells), name)]
    axis = experiment.load_axis
    if not measures or not axis or all(len(cells) < 2 for cells in axis.lines.values()):
        return figure
    loads = sorted(set(axis.position.values()))
    x_axis: Spec = {"rangemode": "normal", "tickvals": loads if len(loads) <= MOST_TICKS else None}
    if loads[0] > 0 and loads[-1] >= LOG_AXIS_FROM_RATIO * loads[0]:
        x_axis["type"] = "log"
    for name, lines in _load_views(axis, measures[0]):
        data = []
        for index, (line, cells) in enumerate(lines):
            style = marker_style(index, hollow=[cell.loss_free is False for cell in cells])
            for panel, measure in enumerate(measures):
                x, y = [axis.position[cell] for cell in cells], [cell.median(measure) for cell in cells]
                errors = error_bars(cells, measure, style["line"]["color"])
                data.append(line_trace(x, y, line, panel, not panel) | style | {"error_y": errors})
        layout = panel_layout(AXIS_TITLES.get(axis.title, axis.title), [TITLES[m] for m in measures], **x_axis)
        figure.views.append(View(name, data, layout))
    return figure


def _load_views(axis: LoadAxis, measure: str) -> list[tuple[str, list[tuple[str, list[Cell]]]]]:
    """With too many lines for one view, each view varies the factor that moves the measure most."""

    def effect(name: str) -> float:
        by_level: dict[tuple[str, ...], list[float]] = {}
        for cell in axis.position:
            by_level.setdefault(cell.key([name]), []).append(cell.median(measure))
        return float(np.ptp([np.mean(values) for values in by_level.values()]))

    held = sorted(axis.line_factors, key=effect)[:-1] if len(axis.lines) > LINES_PER_VIEW else []
    views: dict[str, list[tuple[str, list[Cell]]]] = {}
    for line, cells in axis.lines.items():
        views.setdefault(label(cells[0], held), []).append((line, cells))
    return [page for name, lines in views.items() for page in paged(name, lines, LINES_PER_VIEW)]


def time_figures(experiment: Experiment) -> list[Figure]:
    by_cell = experiment.curves
    packets = (
        "The median of a cell's trials at each checkpoint; a trial that has ended keeps its last count. "
        "Suricata's threads publish their counters about every 3 s, so these curves lag and rise in steps."
    )
    resources = "The median of the trials still running, for as long as at least half of them are."
    return [
        _over_time(experiment, by_cell, CUMULATIVE, Figure("packets", "Packets over time", packets, [])),
        _over_time(experiment, by_cell, LEVELS, Figure("resources", "CPU and memory over time", resources, [])),
    ]


def _over_time(
    experiment: Experiment, by_cell: dict[Cell, dict[str, Curve]], series: Sequence[str], figure: Figure
) -> Figure:
    configurations = list(dict.fromkeys(map(experiment.configuration, experiment.cells)))
    by_traffic = len(configurations) > 1 and len(experiment.groups) < len(experiment.cells)
    groups = [(group.label, [s.cell for s in standings]) for group, standings in experiment.standings.items()]
    name_of = experiment.configuration if by_traffic else experiment.label
    # A configuration keeps its colour from view to view, as far as the colours go.
    keeps_colour = by_traffic and len(configurations) <= LINES_PER_VIEW
    for traffic, members in groups if by_traffic else [("", experiment.cells)]:
        drawn = [cell for cell in members if by_cell[cell].keys() & set(series)]
        # The last traffic in a matrix is usually the heaviest, where configurations differ most.
        if drawn:
            figure.first_view = len(figure.views)
        for name, cells in paged(traffic, drawn, LINES_PER_VIEW):
            panels = [panel for panel in series if any(panel in by_cell[cell] for cell in cells)]
            data = []
            for position, cell in enumerate(cells):
                style = configurations.index(name_of(cell)) if keeps_colour else position
                own = [(panel, by_cell[cell][key]) for panel, key in enumerate(panels) if key in by_cell[cell]]
                for panel, curve in own:
                    data.append(curve_trace(curve, name_of(cell), style, panel, panel == own[0][0]))
            layout = panel_layout(TIME_AXIS, [TITLES[panel] for panel in panels])
            figure.views.append(View(name, data, layout))
    return figure
