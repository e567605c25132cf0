"""The section on a search: each cell's rates, and the probes behind them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..cells.cell import Cell, inspected_percent
from ..cells.rates import Rate, bits_text
from ..experiment import Experiment
from ..saturation import busy_share, served_pps
from ..search.probes import CAPACITY, CEILING, FULL, PARTIAL_LOSS, PILOT, ZERO_LOSS, rate
from ..text import number
from .plot import Figure, View, line_style, on_panel, panel_layout
from .section import Entry, Section, Table

Row = dict[str, Entry]

RATE_NAMES = {CAPACITY: "Capacity", ZERO_LOSS: "Without loss", PARTIAL_LOSS: "With 0.5% loss"}
RATES_CAPTION = (
    "The capacity is the rate that Suricata sustains without a growing backlog. Each other rate was sent in a probe "
    "of full length, which had no backlog, memcap hit or missed canary. The small figures are the bounds within which "
    "another search should end. Inspected is the share of the packets that was neither lost nor bypassed."
)


def search_section(experiment: Experiment) -> Section:
    cells = [cell for cell in experiment.by_rate if cell.searches]
    rates = Table(
        "Highest rates",
        [_rate_row(experiment, cell, found) for cell in cells for found in _rates(cell)],
        RATES_CAPTION,
        text_columns=("Cell", "Rate", "Limited by"),
        on_terminal=("Cell", "Rate", "Packets/s", "Bits/s", "Limited by"),
    )
    probes = Table(
        "Probes",
        [row for cell in cells for row in _probe_rows(experiment, cell)],
        "In the order in which they ran. Busy is the share of the time in which the busiest thread ran, or waited for "
        "a CPU or the disk. Served is the rate at which Suricata took packets, until it had worked off its backlog.",
        text_columns=("Cell", "Kind", "Outcome"),
    )
    views = [_view(experiment.label(cell), cell) for cell in cells if any(s.evidence for s in cell.searches)]
    figure = Figure("probes", "Loss and CPU against the rate", "Each marker is a probe.", views)
    return Section("search", "Search", [rates, probes], [figure], "top")


def _name(experiment: Experiment, cell: Cell) -> Entry:
    return Entry(experiment.label(cell) if experiment.varying else "")


def _rates(cell: Cell) -> list[Rate]:
    """A rate with some loss is worth a row only where it is higher than the one without."""
    capacity, loss_free, lossy = (Rate(cell.searches, goal) for goal in RATE_NAMES)
    return [*[capacity] * bool(capacity.middle.why), loss_free, *[lossy] * (lossy.pps != loss_free.pps)]


def _rate_row(experiment: Experiment, cell: Cell, found: Rate) -> Row:
    bounded = found.pps and (found.low != found.pps or found.high)
    bounds = f"{number(found.low or 0)}\u2013{number(found.high) if found.high else ''}" if bounded else ""
    bits = "\u2013".join(bits_text(found.bits(pps)) for pps in (found.low, found.high)) if bounded else ""
    inspected = _percent(found.inspected_percent) or "unknown" * bool(found.pps)
    return {
        "Cell": _name(experiment, cell),
        "Rate": Entry(RATE_NAMES[found.goal]),
        "Packets/s": Entry(found.text, bounds, bad=not found.pps),
        "Bits/s": Entry(bits_text(found.bits(found.pps)), _one_unit(bits)),
        "Inspected": Entry("" if found.goal == CAPACITY else inspected),
        "Limited by": Entry(found.middle.why if found.settled else ""),
        "Searches": Entry(str(len(found.settled))),
    }


def _one_unit(bounds: str) -> str:
    return re.sub(r"( \wbit/s)(\u2013.*)\1", r"\2\1", bounds)


def _probe_rows(experiment: Experiment, cell: Cell) -> Iterator[Row]:
    for search in cell.searches:
        for probe in search.probes:
            kind, known = probe.probe["kind"], probe.measures.get
            is_measured = kind in (PILOT, FULL) and probe.status == "ok"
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
                "Busy": Entry(f"{busy_share(probe):.0%}" if is_measured else ""),
                "Served": Entry(number(round(served_pps(probe))) if is_measured else ""),
                "Outcome": outcome,
            }


def _percent(value: float | None) -> str:
    return "" if value is None else f"{number(value)}%"


def _view(name: str, cell: Cell) -> View:
    probes = [(s.faults(p, ZERO_LOSS), p) for s in cell.searches for p in s.evidence if p.status == "ok"]
    data = []
    for index, title in enumerate(("loss-free", "not loss-free")):
        shown = [probe for faults, probe in probes if bool(faults) == bool(index)]
        levels = [probe.measures["loss_percent"] for probe in shown], [100 * busy_share(probe) for probe in shown]
        for panel, values in enumerate(levels):
            dots = {"type": "scatter", "mode": "markers", "x": [rate(probe) for probe in shown], "y": values}
            legend = {"name": title, "legendgroup": title, "showlegend": not panel, "cliponaxis": False}
            data.append(dots | legend | line_style(3 * index) | on_panel(panel))
    return View(name, data, panel_layout("Packets/s", ["Loss (%)", "Busiest thread (% busy)"]))
