"""Which cell of the candidate is held to which of the baseline."""

from __future__ import annotations

from ..cells.cell import Cell
from ..cells.factors import label, levels, marked
from ..cells.groups import TRAFFIC_FACTORS
from ..experiment import Experiment
from ..text import leaves, listed


def matching_factors(before: Experiment, after: Experiment) -> list[str]:
    """A setting that each side holds fixed is what is being compared. Traffic and profiler must always match."""
    traffic = set(TRAFFIC_FACTORS)
    if any(cell.profiler for cell in (*before.cells, *after.cells)):
        traffic.add("profile")
    if _trace_hashes(before) and _trace_hashes(before) == _trace_hashes(after):
        traffic.remove("trace")
    matched = {*before.varying, *after.varying, *traffic}
    return [name for name in dict.fromkeys([*before.factors, *after.factors]) if name in matched]


def cell_name(cell: Cell, factors: list[str]) -> str:
    return marked(cell, label(cell, factors) or "all trials")


def find_partners(before: list[Cell], after: list[Cell], names: list[str]) -> dict[Cell, Cell]:
    """Each baseline cell's candidate, where it has one. An emulated guest is another experiment than one under KVM."""
    candidates: dict[tuple[str, ...], list[Cell]] = {}
    for cell in after:
        candidates.setdefault(cell.key(names), []).append(cell)
    partners = {}
    for cell in before:
        for other in candidates.get(cell.key(names), []):
            if {cell.accelerator, other.accelerator} != {"kvm", "emulation"}:
                partners[cell] = other
    return partners


def _trace_hashes(experiment: Experiment) -> set[str]:
    return {value for path, value in leaves(experiment.provenance.get("traces", {})) if path[-1:] == ("sha256",)}


def no_match_text(before: Experiment, after: Experiment, names: list[str]) -> str:
    shown = [name for name in names if levels([*before.cells, *after.cells], [name]) > 1]
    have = [listed([cell_name(cell, shown) for cell in side.cells], 3) for side in (before, after)]
    return (
        f"No cell is in both folders: {before.folder} has {have[0]}, and {after.folder} has {have[1]}. "
        "Run the same matrix for both, or name folders at the same depth."
    )
