"""Which way each measure is worse, and how large a difference must be to matter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..text import number
from .cell import BACKLOG, Cell

MORE_IS_BETTER = (
    "decoded",
    "alerts",
    "achieved_pps",
    "capacity_pps",
    "zero_loss_pps",
    "partial_loss_pps",
    "inspected_percent",
)
CPU_FLOOR_POINTS = 0.5
TIME_FLOOR_S = 0.1
TITLES = {
    "loss_percent": "Loss (%)",
    "decoded": "Packets decoded",
    "dropped": "Packets dropped",
    "captured": "Packets captured",
    "alerts": "Alerts",
    BACKLOG: "Backlog (s)",
    "traffic_s": "Time to read the trace (s)",
    "cpu_percent": "Engine CPU (% of a core)",
    "memory_mib": "Engine memory (MiB)",
    "host_cpu_percent": "Receiver CPU (% of a core)",
    "host_softirq_percent": "Receiver softirq (% of a core)",
    "host_memory_mib": "Receiver memory (MiB)",
    "achieved_pps": "Packets/s read",
    "setup_cpu_percent": "Engine and runtime CPU (% of a core)",
    "runtime_cpu_percent": "Runtime CPU (% of a core)",
    "runtime_memory_mib": "Runtime memory (MiB)",
    "guest_cpu_percent": "Guest CPU (% of a core)",
    "guest_memory_mib": "Guest memory (MiB)",
    "sender_cpu_percent": "Sender CPU (% of a core)",
    "sender_memory_mib": "Sender memory (MiB)",
}


@dataclass(frozen=True)
class SmallestEffect:
    """A difference matters once it exceeds both `percent` of the reference and its measure's floor."""

    percent: float = 5
    loss_points: float = 0.1

    def floor(self, measure: str, reference: Cell) -> float:
        if measure == "loss_percent":
            return self.loss_points
        if measure in ("decoded", "dropped"):
            return self.loss_points / 100 * (reference.median("decoded", 0) + reference.median("dropped", 0))
        if measure == "rules_load_s":
            return TIME_FLOOR_S
        if measure == BACKLOG:
            return max(TIME_FLOOR_S, self.percent / 100 * reference.median("traffic_s", 0))
        return CPU_FLOOR_POINTS if measure.endswith("cpu_percent") else 0

    def of(self, measure: str, reference: Cell) -> float:
        scale = reference.median(measure)
        # Under heavy overload, what matters is the change in the little that gets through.
        if measure == "loss_percent":
            scale = min(scale, 100 - scale)
        elif measure in ("decoded", "dropped"):
            scale = min(reference.median("decoded", 0), reference.median("dropped", 0))
        elif measure == "alerts":
            return max(1, self.percent / 100 * scale)  # a threshold lets one more or one fewer through
        return max(self.floor(measure, reference), self.percent / 100 * scale)

    def hides_overload(self, cell: Cell) -> bool:
        """Whether a cell's ring absorbed an overload, so that neither its loss nor its CPU shows how slow it is."""
        lossless = cell.median("loss_percent") <= self.loss_points
        return lossless and cell.median(BACKLOG) > self.floor(BACKLOG, cell)


EFFECT = SmallestEffect()


def worsening(measure: str, reference: Cell, other: Cell) -> float:
    """By how much the other's median is worse; negative where it is better."""
    change = other.median(measure) - reference.median(measure)
    return -change if measure in MORE_IS_BETTER else change


def all_know(cells: Sequence[Cell], measure: str) -> bool:
    measured = [cell for cell in cells if cell.trials]
    return bool(measured) and all(cell.knows(measure) for cell in measured)


def has_runtime(cells: Sequence[Cell]) -> bool:
    """Whether the engine's own CPU leaves out a part of the cost, such as QEMU's."""
    return any(cell.median("setup_cpu_percent", 0) > cell.median("cpu_percent", 0) for cell in cells)


def change_text(measure: str, before: float, after: float) -> str:
    """Such as "+2.5 points" for loss, or "-12%" for the rest."""
    change = after - before
    if not change:
        return "0"
    sign = "+" if change > 0 else "-"
    if measure in ("loss_percent", "out_of_memory", "crashes", "heavy_loss", "hidden_shortfall"):
        return f"{sign}{number(abs(change))} points"
    return f"{sign}{number(100 * abs(change) / before)}%" if before else f"{sign}{number(abs(change))}"
