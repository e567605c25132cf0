"""Which cell of the candidate is compared with which cell of the baseline."""

from __future__ import annotations

from ..cells.cell import Cell
from ..cells.factors import label, levels, marked
from ..cells.groups import TRAFFIC_FACTORS
from ..cells.sorting import flow_copies
from ..experiment import Experiment
from ..record import InputError
from ..text import listed

FLOWS = {"enough": "distinct", "reused": "reused"}


def matching_factors(before: Experiment, after: Experiment) -> list[str]:
    """A setting that each run holds fixed is what is being compared. Traffic and profiler must always match."""
    traffic = set(TRAFFIC_FACTORS)
    if any(cell.profiler for cell in (*before.cells, *after.cells)):
        traffic.add("profile")
    old, new = (set(_trace_hashes(side).values()) for side in (before, after))
    if old and old == new:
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


def require_same_traces(before: Experiment, after: Experiment) -> None:
    old, new = _trace_hashes(before), _trace_hashes(after)
    if changed := [name for name in old if new.get(name, old[name]) != old[name]]:
        raise InputError(
            f"The trace {changed[0]} has other packets in {after.folder} than in {before.folder}, so their results "
            "cannot be compared. Run both with the same capture."
        )


def require_same_flows(pairs: dict[str, tuple[Cell, Cell]]) -> None:
    """Suricata takes a reused flow for retransmissions, and so does less work and raises fewer alerts."""
    for name, pair in pairs.items():
        old, new = (flow_copies(cell.trials[0], cell) if cell.trials else None for cell in pair)
        # A record may say that flows were reused, and not how often.
        if old and new and old != new and ("enough" in (old, new) or "reused" not in (old, new)):
            made = [FLOWS.get(str(value), f"reused from {value} copies of the trace") for value in (old, new)]
            raise InputError(
                f"In {name}, the flows were {made[0]} in the baseline and {made[1]} in the candidate, so the results "
                "cannot be compared. Repeat the run that reused its flows: this release keeps them distinct."
            )


def _trace_hashes(experiment: Experiment) -> dict[str, str]:
    traces = experiment.provenance.get("traces", {})
    return {name: trace["sha256"] for name, trace in traces.items() if "sha256" in trace}


def no_match_text(before: Experiment, after: Experiment, names: list[str]) -> str:
    shown = [name for name in names if levels([*before.cells, *after.cells], [name]) > 1]
    have = [listed([cell_name(cell, shown) for cell in side.cells], 3) for side in (before, after)]
    return (
        f"No cell is in both folders: {before.folder} has {have[0]}, and {after.folder} has {have[1]}. "
        "Run the same matrix for both, or name folders at the same depth."
    )
