"""The section on a search: each cell's rates, and the probes behind them."""

from __future__ import annotations

from collections.abc import Iterator

from ..cells.cell import Cell, inspected_percent
from ..cells.rates import Rate, bits_text
from ..experiment import Experiment
from ..search import CEILING, GOALS, PARTIAL_LOSS, ZERO_LOSS, busiest_percent, rate
from ..text import number
from .plot import Figure, View, line_style, on_panel, panel_layout
from .section import Entry, Section, Table

Row = dict[str, Entry]

RATES_CAPTION = (
    "A rate is the highest that passed a probe of full length; the loss-free one did so on a new engine. The small "
    "figures bound it: the lowest such rate of any repetition, and the highest rate at which one first failed. A "
    "backlog, a memcap hit or a missed canary fails a probe at either loss. Inspected is the share of the packets "
    "that was neither lost nor bypassed."
)


def search_section(experiment: Experiment) -> Section:
    cells = [cell for cell in experiment.by_rate if cell.searches]
    rates = Table(
        "Highest rates",
        [_rate_row(experiment, cell, goal) for cell in cells for goal in GOALS],
        RATES_CAPTION,
        text_columns=("Cell", "Limited by"),
        on_terminal=("Cell", "Loss", "Packets/s", "Bits/s", "Inspected", "Limited by"),
    )
    probes = Table(
        "Probes",
        [row for cell in cells for row in _probe_rows(experiment, cell)],
        "In the order in which they ran. Only a confirmation has an engine to itself.",
        text_columns=("Cell", "Kind", "Outcome"),
    )
    views = [_view(experiment.label(cell), cell) for cell in cells if any(s.evidence for s in cell.searches)]
    figure = Figure("probes", "Loss and CPU against the rate", "Each marker is a probe.", views)
    return Section("search", "Search", [rates, probes], [figure], "top")


def _name(experiment: Experiment, cell: Cell) -> Entry:
    return Entry(experiment.label(cell) if experiment.varying else "")


def _rate_row(experiment: Experiment, cell: Cell, goal: float) -> Row:
    found = Rate(cell.searches, goal)
    bounded = found.pps and (found.low != found.pps or found.high)
    bounds = f"{number(found.low or 0)}\u2013{number(found.high) if found.high else ''}" if bounded else ""
    return {
        "Cell": _name(experiment, cell),
        "Loss": Entry(f"{goal:g}%"),
        "Packets/s": Entry(found.text, bounds, bad=not found.pps),
        "Bits/s": Entry(bits_text(found.bits(found.pps))),
        "Inspected": Entry(_percent(found.inspected_percent) or "unknown" * bool(found.pps)),
        "Limited by": Entry(found.middle.limit if found.middle.settled else ""),
        "Searches": Entry(str(len(found.settled))),
    }


def _probe_rows(experiment: Experiment, cell: Cell) -> Iterator[Row]:
    for search in cell.searches:
        for probe in search.probes:
            kind, known = probe.probe["kind"], probe.measures.get
            if probe.status != "ok":
                outcome = Entry(probe.status, probe.reason, bad=True)
            elif kind == CEILING:
                outcome = Entry("the sender alone")
            else:
                faults = search.faults(probe, ZERO_LOSS)
                outcome = Entry(", ".join(faults) or "loss-free", bad=bool(search.faults(probe, PARTIAL_LOSS)))
            yield {
                "Cell": _name(experiment, cell),
                "Probe": Entry(f"{probe.repetition}.{probe.attempt}"),
                "Kind": Entry(kind),
                "Packets/s": Entry(number(round(rate(probe) or known("achieved_pps") or 0))),
                "Seconds": Entry(number(probe.probe["seconds"])),
                "Replays": Entry(str(probe.probe["replays"])),
                "Loss": Entry(_percent(known("loss_percent"))),
                "Inspected": Entry(_percent(inspected_percent(probe))),
                "CPU": Entry(_percent(known("cpu_percent"))),
                "Outcome": outcome,
            }


def _percent(value: float | None) -> str:
    return "" if value is None else f"{number(value)}%"


def _view(name: str, cell: Cell) -> View:
    probes = [(s.faults(p, ZERO_LOSS), p) for s in cell.searches for p in s.evidence if p.status == "ok"]
    data = []
    for index, title in enumerate(("loss-free", "not loss-free")):
        shown = [probe for faults, probe in probes if bool(faults) == bool(index)]
        levels = [probe.measures["loss_percent"] for probe in shown], [busiest_percent(probe) for probe in shown]
        for panel, values in enumerate(levels):
            dots = {"type": "scatter", "mode": "markers", "x": [rate(probe) for probe in shown], "y": values}
            legend = {"name": title, "legendgroup": title, "showlegend": not panel, "cliponaxis": False}
            data.append(dots | legend | line_style(3 * index) | on_panel(panel))
    return View(name, data, panel_layout("Packets/s", ["Loss (%)", "Busiest thread (% of a core)"]))
