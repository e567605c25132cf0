"""A CPU profile as a flame graph."""

from __future__ import annotations

from collections import Counter

from ..cells.profiles import CpuProfile, Frame
from .plot import INK, Spec, View, literal

LEAST_SHARE = 0.002
ROW_PIXELS = 22
# Whole numbers, so that a box is never narrower than those on top of it.
UNITS = 10**6
THREADS = "threads"
COLOURS = {THREADS: "#d9dee4", "kernel": "#f5c776", "perf": "#e3b5d2", "suricata": "#9fd2f0"}
LIBRARY, UNNAMED = "#8fd6bf", "#eef0f3"


def flame_view(name: str, profile: CpuProfile, most_boxes: int) -> View:
    widths: Counter[tuple[Frame, ...]] = Counter()
    for (thread, stack), share in profile.stacks.items():
        kind = thread.partition("#")[0] + "#" if "#" in thread else thread
        path = (Frame(THREADS, "all threads"), Frame(THREADS, kind), *stack)
        for depth in range(len(path)):
            widths[path[: depth + 1]] += round(share * UNITS)
    # A box is at most as wide as the one it stands on, so this order never keeps a box without its base.
    widest = sorted(widths, key=lambda path: (-widths[path], len(path)))[:most_boxes]
    kept = sorted(path for path in widest if widths[path] >= LEAST_SHARE * UNITS)
    ids = {path: str(number) for number, path in enumerate(kept)}
    trace: Spec = {
        "type": "icicle",
        "ids": list(ids.values()),
        "parents": [ids.get(path[:-1], "") for path in kept],
        "labels": [literal(str(path[-1])) for path in kept],
        "customdata": [literal(path[-1].library) for path in kept],
        "values": [widths[path] for path in kept],
        "branchvalues": "total",
        "sort": False,
        "tiling": {"orientation": "v", "flip": "y", "pad": 0},
        "marker": {"colors": [_colour(path[-1]) for path in kept], "line": {"color": "white", "width": 1}},
        "root": {"color": COLOURS[THREADS]},
        "leaf": {"opacity": 1},
        "pathbar": {"side": "bottom"},
        "textposition": "middle left",
        "textfont": {"size": 11, "color": INK},
        "hovertemplate": "%{label}<br>%{customdata}<br>%{percentRoot:.1%} of the samples<extra></extra>",
    }
    layout = {
        "height": 50 + ROW_PIXELS * max(map(len, kept)),
        "margin": {"l": 0, "r": 0, "t": 10, "b": 40},
        "font": {"family": "Helvetica, Arial, sans-serif"},
        "uniformtext": {"minsize": 10, "mode": "hide"},
    }
    return View(name, [trace], layout)


def _colour(frame: Frame) -> str:
    return COLOURS.get(frame.library, LIBRARY) if frame.function or frame.library == "perf" else UNNAMED
