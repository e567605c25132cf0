"""A matrix as a search reads it: the block `search:`, and cells without a rate or a length."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from .....analysis.suribench.search.probes import Settings
from .....analysis.suribench.text import counted
from ...errors import InputError
from ...generators import generator_of
from ...generators.tcpreplay import Tcpreplay
from ...matrix import values
from ...matrix.expand import MatrixCell, distinct
from ...matrix.factors import LENGTHS, RATES
from ...matrix.file import Matrix, read_matrix

CHOSEN = (*RATES, *LENGTHS)
# What a cell is planned and checked with, until the search gives it a rate.
ASSUMED = {"pps": 1000, "duration": 1}
# The one value that these can have in a search, and why.
FIXED = {
    "profile": ("none", "a profiler would lower the rates"),
    "flows": ("distinct", "each probe needs new flows"),
}
SPARE_PACKETS = 10_000_000
# A shorter drain cannot be told from the timing of two hosts.
SMALLEST_DRAIN_S = 0.05
SHORTEST_PROBE_S = 1
FINEST, COARSEST = 0.001, 0.5


def _resolution(text: str) -> float:
    percent = re.fullmatch(r"(\d*\.?\d+)\s*%", text)
    # From 0.1 on, a bare number could be a share or a percentage.
    share = float(percent[1]) / 100 if percent else float(text) if re.fullmatch(r"0?\.0\d+|0?\.10*", text) else 0
    if not FINEST <= share <= COARSEST:
        raise ValueError(f"write a percentage of the rate from {FINEST:.1%} to {COARSEST:.0%} with its sign, as in 2%")
    return share


_rate = values.quantity(values.PPS, "20000 or 20k", whole=True)
PARSERS: dict[str, values.Parser] = {
    "min_pps": _rate,
    "max_pps": _rate,
    "resolution": _resolution,
    "probe_s": values.quantity(values.SECONDS, "10, 10s or 1min", most=3600),
}
DEFAULTS: dict[str, Any] = {"min_pps": 500, "max_pps": None, "resolution": 0.02, "probe_s": 10}


def read_settings(matrix: Matrix) -> Settings:
    given: dict[str, Any] = {}
    for key, typed in matrix.search.items():
        name = key.lower().replace("-", "_")
        if name not in PARSERS:
            raise InputError(f"{matrix.path}: search takes {', '.join(PARSERS)}, and not '{key}'.")
        try:
            if not isinstance(typed, str):
                raise ValueError("write one value")
            given[name] = PARSERS[name](typed.strip())
        except ValueError as remedy:
            raise InputError(f"{matrix.path}: search's {name} cannot be '{typed}': {remedy}.") from None
    asked = DEFAULTS | given
    if asked["max_pps"] and asked["min_pps"] > asked["max_pps"]:
        raise InputError(
            f"{matrix.path}: search has a min_pps of {asked['min_pps']:,}, above its max_pps of {asked['max_pps']:,}. "
            "Lower min_pps."
        )
    # In less time, an overload by the resolution would leave a backlog too small to see.
    short_s = round(max(SHORTEST_PROBE_S, SMALLEST_DRAIN_S / asked["resolution"]), 3)
    return Settings(**{**asked, "probe_s": max(asked["probe_s"], short_s)}, short_s=short_s)


def read_search(path: Path) -> Matrix:
    """Take a sweep's matrix too, and note what of it a search cannot use."""
    matrix = read_matrix(path, repetitions=1)
    read_settings(matrix)
    usable = [cell for cell in matrix.cells if isinstance(generator_of(cell.factors), Tcpreplay)]
    if others := sorted({str(cell.factors["generator"]) for cell in matrix.cells} - {Tcpreplay.name}):
        why = f"search sets the rate of tcpreplay, and cannot use generator: {', '.join(others)}"
        if not usable:
            raise InputError(f"{path}: a {why}. Remove that, or run the matrix with sweep.yml.")
        matrix.notes.append(f"A {why}. It leaves those cells out.")
    for group, remedy in ((RATES, "search: {min_pps, max_pps}"), (LENGTHS, "search: {probe_s}")):
        found = {(name, cell.factors[name]) for cell in usable for name in group if cell.factors[name]}
        if found != {(group[0], 1)}:
            names = " and ".join(sorted({name for name, __ in found}))
            matrix.notes.append(f"A search does not use the matrix's {names}; it takes {remedy}.")
    for name, (value, why) in FIXED.items():
        if any(cell.factors[name] != value for cell in usable):
            matrix.notes.append(f"A search does not use the matrix's {name}: {why}.")
    if any(cell.stopping for cell in usable):
        matrix.notes.append("A search does not stop early: it is repeated as often as the min of repetitions says.")
    own = dict.fromkeys(CHOSEN) | {name: value for name, (value, __) in FIXED.items()}
    cells = [MatrixCell(cell.factors | own, cell.least, assumed=ASSUMED) for cell in usable]
    return replace(matrix, cells=distinct(cells), spare_packets=SPARE_PACKETS)


def size_in_words(matrix: Matrix, pairs: int = 1) -> str:
    settings, searches = read_settings(matrix), sum(cell.repetitions for cell in matrix.cells)
    top = f"{settings.max_pps:,} packets/s" if settings.max_pps else "packets/s to the sender's ceiling"
    return (
        f"{counted(len(matrix.cells), 'cell')}, "
        f"{searches} {'search' if searches == 1 else 'searches'}{f' on {pairs} pairs' * (pairs > 1)} "
        f"from {settings.min_pps:,} {'to ' * bool(settings.max_pps)}{top}, with probes of {settings.probe_s:g} s"
    )
