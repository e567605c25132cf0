"""The section on generators: how steady the packet rate was, and how fast a file was read."""

from __future__ import annotations

from itertools import zip_longest

import numpy as np

from ..cells.cell import Cell
from ..cells.timeline import Curve
from ..experiment import Experiment
from ..record import Series, Trial
from .plot import LINES_PER_VIEW, TIME_AXIS, Figure, View, curve_trace, paged, panel_layout
from .section import Entry, Section, cell_table, median_entry

STEADINESS = {"wanted_pps": "Packets/s wanted", "achieved_pps": "Packets/s", "pps_variation_percent": "Variation %"}
OFFLINE = {"achieved_pps": "Packets/s read", "rules_load_s": "Loading rules (s)", "traffic_s": "Reading (s)"}


def generator_section(experiment: Experiment) -> Section:
    live = _side_by_side([cell for cell in experiment.cells if not cell.offline])
    varied = [cell for cell in live if cell.knows("pps_variation_percent")]
    steadiness = cell_table(
        experiment,
        "How steady the packet rate was",
        {cell: _row(cell, STEADINESS) for cell in varied},
        "Variation is the standard deviation of the rate on the cable from sample to sample, as a share of its mean. "
        "Where it is high, loss may come from the bursts and not from the mean rate.",
        on_terminal=["Cell", "Packets/s", "Variation %"] if any(_generator(c) != "tcpreplay" for c in varied) else [],
    )
    offline = cell_table(
        experiment,
        "Reading the capture from a file",
        {cell: _row(cell, OFFLINE) for cell in experiment.cells if cell.offline and cell.knows("achieved_pps")},
        "The time to load rules is not part of the packets per second. No rate is offered, and no packet can be lost.",
        on_terminal=["Cell", "Packets/s read", "Loading rules (s)"],
    )
    return Section("generators", "Packet rates", [steadiness, offline], [_figure(experiment, live)])


def _generator(cell: Cell) -> str:
    return cell.key(["generator"])[0] or "tcpreplay"


def _side_by_side(cells: list[Cell]) -> list[Cell]:
    """One cell of each generator in turn, so that no page shows only one generator."""
    by_generator: dict[str, list[Cell]] = {}
    for cell in cells:
        by_generator.setdefault(_generator(cell), []).append(cell)
    return [cell for turn in zip_longest(*by_generator.values()) for cell in turn if cell]


def _row(cell: Cell, columns: dict[str, str]) -> dict[str, Entry]:
    row = {title: median_entry(cell, measure) for measure, title in columns.items()}
    return row | {"Remarks": Entry(cell.shortfall_text if cell.out_of_memory else "", bad=True)}


def _figure(experiment: Experiment, cells: list[Cell]) -> Figure:
    # A median over trials would smooth away the very unsteadiness that this shows.
    typical = [(cell, trial) for cell in cells if (trial := _typical_trial(cell))]
    __, names = experiment.short_labels([cell for cell, __ in typical])
    views = [
        View(
            name,
            [
                curve_trace(_curve(trial.series["cable_pps"]), names[cell], style)
                for style, (cell, trial) in enumerate(page)
            ],
            panel_layout(TIME_AXIS, ["Packets/s on the cable"]),
        )
        for name, page in paged("", typical, LINES_PER_VIEW)
    ]
    caption = "Both directions. Each line is one trial: the one whose variation is its cell's median."
    return Figure("cable", "Packet rate over time", caption, views)


def _typical_trial(cell: Cell) -> Trial | None:
    trials = [trial for trial in cell.trials if (series := trial.series.get("cable_pps")) and series.seconds[1:]]
    trials.sort(key=lambda trial: trial.measures.get("pps_variation_percent") or 0)
    return trials[len(trials) // 2] if trials else None


def _curve(series: Series) -> Curve:
    return Curve(np.array(series.seconds, float), np.array(series.values, float), np.ones(len(series.seconds)))
