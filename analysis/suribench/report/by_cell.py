"""Figures with a row for each cell, in the order of the ranking."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..cells.cell import Cell, live
from ..cells.effects import TITLES, all_know
from ..cells.ranking import criteria
from ..cells.threads import balance, cpu_by_thread
from ..experiment import Experiment
from .plot import COLOURS, INK, Figure, Spec, View, error_bars, in_row_panel, literal, paged, row_layout, rule_above

ROWS_PER_VIEW = 30
BLUE, ORANGE, GREEN, RED, PURPLE = COLOURS[:5]
LEDGER = {
    "decoded": ("Decoded", BLUE),
    "bypassed": ("Bypassed", GREEN),
    "dropped": ("Dropped by the capture ring", RED),
    "lost_upstream": ("Lost before capture", ORANGE),
    "unaccounted": ("Unaccounted", "#9aa5b1"),
}
LOSS_FREE_MARKS = {
    True: ("Loss-free", BLUE, "circle"),
    False: ("Not loss-free", RED, "x"),
    None: ("No loss seen", INK, "circle"),
}

# The traces, and the title of each panel.
Drawing = tuple[list[Spec], list[str]]


def ranking_figure(experiment: Experiment) -> Figure:
    shown = live(experiment.cells)
    measures = criteria(shown)
    measures += [name for name in ("dropped",) if "decoded" in measures and all_know(shown, name)]
    measures += [name for name in ("memory_mib",) if all_know(shown, name)]

    def draw(cells: list[Cell]) -> Drawing:
        data = []
        for state, (name, colour, symbol) in LOSS_FREE_MARKS.items():
            rows = [row for row, cell in enumerate(cells) if cell.loss_free is state]
            chosen = [cells[row] for row in rows]
            for panel, measure in enumerate(measures if rows else []):
                data.append(
                    _dots([cell.median(measure) for cell in chosen], rows, name, panel, color=colour, symbol=symbol)
                    | {"error_x": error_bars(chosen, measure, colour), "legendgroup": name, "showlegend": not panel}
                )
        return data, [TITLES[measure] for measure in measures]

    caption = "Medians, with their 95% intervals where a cell has six or more trials."
    return _figure(
        experiment, "ranking", "The ranking's measures", caption, lambda c: bool(measures) and c in shown, draw
    )


def ledger_figure(experiment: Experiment) -> Figure:
    as_share = all_know(live(experiment.cells), "loss_percent")

    def amount(cell: Cell, term: str) -> float:
        if not as_share:
            return max(cell.median(term, 0), 0)
        # Medians of the terms need not add up to what was sent; their sums do.
        known = [trial.measures for trial in cell.trials if trial.measures.get("sent")]
        return max(100 * sum(m.get(term) or 0 for m in known) / sum(m["sent"] or 0 for m in known), 0)

    def draw(cells: list[Cell]) -> Drawing:
        amounts = {term: [amount(cell, term) for cell in cells] for term in LEDGER}
        data = [_bars(amounts[term], *LEDGER[term]) for term in LEDGER if any(amounts[term])]
        return data, ["Share of the packets sent (%)" if as_share else "Packets"]

    caption = (
        "Each bar is all that was sent in a cell's valid trials."
        if as_share
        else "Median counts. Without the sender's log, packets lost before capture show only as a shorter bar."
    )
    return _figure(
        experiment, "ledger", "Where the packets went", caption, lambda c: c.knows("decoded") and not c.offline, draw
    )


def thread_figure(experiment: Experiment) -> Figure:
    balances = {cell: found for cell in experiment.cells if (found := balance(cell))}
    cpu = {cell: threads for cell in experiment.cells if (threads := cpu_by_thread(cell))}

    def draw(cells: list[Cell]) -> Drawing:
        data, titles = [], []
        if shared := [(row, balances[cell].shares) for row, cell in enumerate(cells) if cell in balances]:
            even = [100 / len(shares) for __, shares in shared]
            tick = {"symbol": "line-ns", "size": 16, "line": {"color": INK, "width": 1.5}}
            data.append(_dots(even, [row for row, __ in shared], "Even share", 0, **tick))
            x, y = [x for __, shares in shared for x in shares], [row for row, shares in shared for __ in shares]
            data.append(_dots(x, y, "Worker", 0, color=BLUE, opacity=0.7))
            titles.append("Share of the work (%)")
        if used := [(x, row, name) for row, cell in enumerate(cells) for name, x in cpu.get(cell, {}).items()]:
            dots = _dots([u[0] for u in used], [u[1] for u in used], "Thread", len(titles), color=ORANGE, opacity=0.7)
            data.append(dots | {"hovertext": [literal(u[2]) for u in used], "hoverinfo": "x+text"})
            titles.append("CPU (% of a core)")
        return data, titles

    caption = (
        "A dot per thread. Work is packets, or TCP sessions in autofp mode, whose workers count no packets; "
        "each trial's workers are ordered by work before the median is taken."
    )
    return _figure(experiment, "threads", "Load per thread", caption, lambda c: c in balances or c in cpu, draw)


def alert_figure(experiment: Experiment) -> Figure:
    def draw(cells: list[Cell]) -> Drawing:
        found = _bars([cell.median("alerts") for cell in cells], "Found", BLUE)
        data = [found | {"error_x": error_bars(cells, "alerts")}]
        if any(cell.knows("alerts_expected") for cell in cells):
            expected = [cell.median("alerts_expected") for cell in cells]
            data.append(_dots(expected, range(len(cells)), "Expected", 0, color=ORANGE, symbol="diamond", size=11))
        return data, ["Alerts"]

    caption = "Medians with 95% intervals. The expected count is known only for a trace with canaries."
    return _figure(experiment, "alerts", "Alerts found and expected", caption, lambda c: c.knows("alerts"), draw)


def _figure(
    experiment: Experiment,
    id: str,
    title: str,
    caption: str,
    has_data: Callable[[Cell], bool],
    draw: Callable[[list[Cell]], Drawing],
) -> Figure:
    views = []
    for name, cells in _pages(experiment, has_data):
        data, titles = draw(cells)
        layout = row_layout([experiment.label(cell) for cell in cells], titles)
        groups = [experiment.group_of[cell] for cell in cells]
        if len(set(groups)) < len(cells):
            layout["shapes"] = [rule_above(row) for row in range(1, len(cells)) if groups[row] is not groups[row - 1]]
        views.append(View(name, data, layout | {"barmode": "stack", "showlegend": True}))
    return Figure(id, title, caption, views)


def _pages(experiment: Experiment, has_data: Callable[[Cell], bool]) -> list[tuple[str, list[Cell]]]:
    groups = [
        (group.label, [standing.cell for standing in standings if standing.rank and has_data(standing.cell)])
        for group, standings in experiment.standings.items()
    ]
    everything = [cell for __, cells in groups for cell in cells]
    if len(everything) <= ROWS_PER_VIEW or len(everything) < 4 * len(groups):
        groups = [("", everything)]
    return [page for name, cells in groups for page in paged(name, cells, ROWS_PER_VIEW)]


def _dots(x: Sequence[float], y: Sequence[int], name: str, panel: int, **marker: Any) -> Spec:
    style = {"type": "scatter", "mode": "markers", "cliponaxis": False, "hoverinfo": "x+name"}
    return style | in_row_panel(panel) | {"x": x, "y": list(y), "name": name, "marker": {"size": 9} | marker}


def _bars(x: Sequence[float], name: str, colour: str) -> Spec:
    style = {"type": "bar", "orientation": "h", "width": 0.7, "hoverinfo": "x+name"}
    return style | {"x": x, "y": list(range(len(x))), "name": name, "marker": {"color": colour}}
