"""The look of the figures, as plotly.js specifications."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, isnan
from typing import Any

from ..cells.cell import Cell
from ..cells.timeline import Curve

Spec = dict[str, Any]

# After Okabe and Ito: these stay distinct for colour-blind readers. Dashes and symbols keep them so in grey print.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#333333", "#999933")
DASHES = ("solid", "dash", "dot", "dashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon", "hexagon", "star")
INK, GRID = "#1f2933", "#e6e9ed"
PANELS_PER_ROW = 3
LINES_PER_VIEW = len(COLOURS)
LABEL_WIDTH = 60
# A line of no more points than this gets markers.
FEW_POINTS = 4
TIME_AXIS = "Seconds from the start of traffic"


@dataclass
class View:
    """One drawing. A figure with too many cells for one has several, and the reader picks."""

    name: str
    data: list[Spec]
    layout: Spec


@dataclass
class Figure:
    id: str
    title: str
    caption: str
    views: list[View]
    first_view: int = 0


def paged(name: str, items: list[Any], size: int) -> list[tuple[str, list[Any]]]:
    if len(items) <= size:
        return [(name, items)] if items else []
    return [
        (f"{name}{': ' if name else ''}{start + 1} to {min(start + size, len(items))}", items[start : start + size])
        for start in range(0, len(items), size)
    ]


def literal(text: str) -> str:
    """plotly.js reads tags and entities in every label."""
    return html.escape(text, quote=False)


def wrapped(text: str) -> str:
    return "<br>".join(map(literal, textwrap.wrap(text, LABEL_WIDTH)))


def on_panel(index: int) -> Spec:
    return {"xaxis": f"x{_suffix(index)}", "yaxis": f"y{_suffix(index)}"}


def line_style(index: int) -> Spec:
    colour = COLOURS[index % len(COLOURS)]
    return {
        "line": {"color": colour, "width": 2, "dash": DASHES[index % len(DASHES)]},
        "marker": {"color": colour, "size": 10, "symbol": SYMBOLS[index % len(SYMBOLS)]},
    }


def marker_style(index: int, hollow: Sequence[bool]) -> Spec:
    """A line with a marker at each point."""
    style = line_style(index)
    symbol = style["marker"]["symbol"]
    style["marker"]["symbol"] = [f"{symbol}-open" if is_hollow else symbol for is_hollow in hollow]
    return style | {"mode": "lines+markers"}


def curve_trace(curve: Curve, name: str, style: int, panel: int = 0, in_legend: bool = True) -> Spec:
    line = line_trace(curve.seconds.tolist(), curve.median.round(2).tolist(), name, panel, in_legend)
    return line | line_style(style) | {"mode": "lines" if len(curve.seconds) > FEW_POINTS else "lines+markers"}


def line_trace(x: Sequence[float], y: Sequence[float], name: str, panel: int, in_legend: bool) -> Spec:
    legend = {"name": wrapped(name), "legendgroup": name, "showlegend": in_legend and bool(name)}
    return {"type": "scatter", "x": x, "y": y, "cliponaxis": False} | legend | on_panel(panel)


def error_bars(cells: Sequence[Cell], measure: str, colour: str = INK) -> Spec:
    spans = [(cell.median(measure), *cell.interval(measure)) for cell in cells]
    return {
        "array": [None if isnan(high) else high - median for median, __, high in spans],
        "arrayminus": [None if isnan(low) else median - low for median, low, __ in spans],
        "color": colour,
        "thickness": 1.2,
        "width": 3,
    }


def panel_layout(x_title: str, y_titles: Sequence[str], **x_axis: Any) -> Spec:
    """Panels in rows, each with a y axis of its own."""
    columns = 2 if len(y_titles) == 4 else min(len(y_titles), PANELS_PER_ROW)
    rows = ceil(len(y_titles) / columns)
    layout = _layout(height=110 + 270 * rows)
    layout["grid"] = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.09 * columns, "ygap": 0.3}
    layout["legend"]["y"] += 0.05 / rows
    for index, title in enumerate(y_titles):
        layout[f"xaxis{_suffix(index)}"] = _axis(x_title, showgrid=False) | x_axis
        layout[f"yaxis{_suffix(index)}"] = _axis(title)
    return layout


def row_layout(labels: Sequence[str], x_titles: Sequence[str]) -> Spec:
    """A row per cell, at y = 0, 1, ..., across panels side by side."""
    ticks = [wrapped(text) for text in labels]
    row_height = 10 + 15 * max(tick.count("<br>") + 1 for tick in ticks)
    layout = _layout(height=110 + row_height * len(labels))
    layout["grid"] = {"rows": 1, "columns": len(x_titles), "xgap": 0.1}
    layout["yaxis"] = _axis("", showgrid=False, ticks="", showline=False, rangemode="normal") | {
        "tickvals": list(range(len(labels))),
        "ticktext": ticks,
        "ticklabelstandoff": 8,
        "range": [len(labels) - 0.4, -0.6],
    }
    for index, title in enumerate(x_titles):
        layout[f"xaxis{_suffix(index)}"] = _axis(title)
    return layout


def rule_above(row: int) -> Spec:
    edge = {"xref": "paper", "x0": 0, "x1": 1, "y0": row - 0.5, "y1": row - 0.5}
    return {"type": "line", "layer": "below", "line": {"color": "#b8c1cb", "width": 1}} | edge


def in_row_panel(index: int) -> Spec:
    return {"xaxis": f"x{_suffix(index)}", "yaxis": "y"}


def _suffix(index: int) -> str:
    return str(index + 1) if index else ""


def _layout(height: int) -> Spec:
    return {
        "height": height,
        "font": {"family": "Helvetica, Arial, sans-serif", "size": 13, "color": INK},
        "margin": {"l": 60, "r": 20, "t": 40, "b": 50},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"namelength": -1},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
    }


def _axis(title: str, **settings: Any) -> Spec:
    return {
        "title": {"text": literal(title), "standoff": 8, "font": {"size": 14}},
        "automargin": True,
        "rangemode": "tozero",
        "gridcolor": GRID,
        "zeroline": False,
        "showline": True,
        "linecolor": INK,
        "ticks": "outside",
        "exponentformat": "SI",
    } | settings
