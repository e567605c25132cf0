"""A cell's figures as ratios to those of its group's baseline."""

from __future__ import annotations

from math import nan

from .cell import DECODED_PPS, Cell

OVERHEADS = {
    "cpu_overhead_percent": "cpu_percent",
    "memory_overhead_percent": "memory_mib",
    "host_cpu_overhead_percent": "host_cpu_percent",
    "host_memory_overhead_percent": "host_memory_mib",
}


def against_baseline(cell: Cell, baseline: Cell | None) -> dict[str, float]:
    """Speed-up is the ratio of packets handled; when a file is read, of packets handled per second."""
    if baseline is None or cell.out_of_memory or baseline.out_of_memory:
        return dict.fromkeys(["speedup", *OVERHEADS], nan)
    overheads = {
        name: 100 * (_ratio(cell.median(measure), baseline.median(measure)) - 1) for name, measure in OVERHEADS.items()
    }
    return {"speedup": _ratio(_work_done(cell), _work_done(baseline)), **overheads}


def _work_done(cell: Cell) -> float:
    handled = cell.median("decoded") + cell.median("bypassed", 0)
    return cell.median(DECODED_PPS) if cell.offline else handled


def _ratio(value: float, reference: float) -> float:
    return value / reference if reference else nan
