"""Cells grouped by the traffic they were offered. Only cells within a group compete."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose, isnan

from ..record import InputError
from ..text import natural_order, number
from .cell import Cell
from .factors import label, telling, varying

# `rate`, `speed` and `pcap` are no factors of a matrix, but people give these names to their folders.
RATE_FACTORS = ("pps", "mbps", "multiplier", "rate", "speed")
LOAD_FACTORS = (*RATE_FACTORS, "load")
TRAFFIC_FACTORS = (
    *LOAD_FACTORS,
    "trace",
    "pcap",
    "generator",
    "flows",
    "flow_copies",
    "loops",
    "duration",
    "nics",
    "packet_size",
    "streams",
)
SAME_TRAFFIC_TOLERANCE = {"sent": 0.02, "achieved_pps": 0.1}


@dataclass(eq=False)
class Group:
    label: str
    cells: list[Cell]
    baseline: Cell | None


def dividing_factors(cells: Sequence[Cell]) -> list[str]:
    """The varying factors across which no cells compete: the traffic, and the profiler."""
    profiled = any(cell.profiler for cell in cells)
    return [name for name in varying(cells) if name in TRAFFIC_FACTORS or (profiled and name == "profile")]


def naming(cells: Sequence[Cell], names: Sequence[str]) -> list[str]:
    """The factors that label a cell. The setup, the profiler and the kind of traffic are never left out."""
    needed = {*telling(cells, names), "setup", "profile", "generator", "nics", "flows"}
    return [name for name in names if name in needed]


def group_by_traffic(cells: Sequence[Cell], baseline: Mapping[str, str] | None = None) -> list[Group]:
    names = dividing_factors(cells)
    shown = naming(cells, sorted(names, key=lambda name: name not in LOAD_FACTORS))
    by_factors: dict[tuple[str, ...], list[Cell]] = {}
    for cell in cells:
        by_factors.setdefault(cell.key(names), []).append(cell)
    keys = list(by_factors)
    if not any(cell.planned for cell in cells):
        keys.sort(key=lambda key: [natural_order(value) for value in key])
    groups = []
    for key in keys:
        parts = _split_by_what_was_sent(by_factors[key])
        for part in parts:
            words = [label(part[0], shown), sent_text(part[0]) if len(parts) > 1 else ""]
            groups.append(Group(", ".join(filter(None, words)), part, _baseline(part, baseline)))
    if baseline and not any(_matches(cell, baseline) for cell in cells):
        example = ",".join(f"{name}={cells[0].key([name])[0]}" for name in varying(cells)[:1]) or "setup=bare"
        raise InputError(f"No cell matches the baseline. Give factors as summary.csv has them, such as {example}.")
    return groups


def _split_by_what_was_sent(cells: list[Cell]) -> list[list[Cell]]:
    """Folder names need not say that the traffic differed, but tcpreplay's logs do."""
    if any(trial.cell for cell in cells for trial in cell.attempts):
        return [cells]
    parts: list[list[Cell]] = []
    for cell in sorted(cells, key=lambda cell: not cell.trials):
        part = next((part for part in parts if not cell.trials or same_traffic(part[0], cell)), None)
        if part is None:
            parts.append([cell])
        else:
            part.append(cell)
    return parts


def same_traffic(one: Cell, other: Cell) -> bool:
    return _hides_bypass(one) == _hides_bypass(other) and all(
        isclose(one.median(measure, -1), other.median(measure, -1), rel_tol=tolerance)
        for measure, tolerance in SAME_TRAFFIC_TOLERANCE.items()
    )


def _hides_bypass(cell: Cell) -> bool:
    """Whether a filter may have bypassed packets that the cell's logs do not count."""
    return not cell.knows("loss_percent") and any(trial.engine.filter_loaded for trial in cell.trials)


def sent_text(cell: Cell) -> str:
    sent, rate = cell.median("sent"), cell.median("achieved_pps")
    text = "unknown traffic" if isnan(sent) else f"{number(sent)} packets at {number(rate)} pps"
    return f"{text} and bypass" if _hides_bypass(cell) else text


def _baseline(cells: list[Cell], wanted: Mapping[str, str] | None) -> Cell | None:
    # A baseline without trials leaves the ratios empty; another cell in its place would change their meaning.
    if wanted:
        return next((cell for cell in cells if _matches(cell, wanted)), None)
    return next((cell for cell in cells if not cell.planned and cell.factors.get("setup") == "bare"), cells[0])


def _matches(cell: Cell, wanted: Mapping[str, str]) -> bool:
    return cell.key(wanted) == tuple(wanted.values())
