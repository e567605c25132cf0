"""How much disk a sweep's logs take."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from ....analysis.suribench.record import Trial
from ....analysis.suribench.text import counted
from ...module_utils.disk import shortage
from ..design.design import FittedCell
from ..errors import InputError

# The records, the counters and the monitors of one thread. Alerts and other events show only once a cell has run.
FIXED_BYTES, BYTES_PER_S = 50_000, 20_000
REPORT_BYTES = 32 << 20


def least_log_bytes(cell: FittedCell) -> int:
    return int(FIXED_BYTES + BYTES_PER_S * cell.traffic["seconds"])


class Room:
    """What a trial of each cell adds to a results folder: as much as its latest valid one, or else the least."""

    def __init__(self, results: Path, cells: Iterable[FittedCell], stored: Iterable[Trial]) -> None:
        self.results = results
        self.sizes = {cell.id: least_log_bytes(cell) for cell in cells}
        for trial in {trial.cell: trial for trial in stored if trial.status == "ok"}.values():
            self.note(trial)

    def note(self, trial: Trial) -> None:
        if trial.status == "ok" and trial.cell in self.sizes:
            self.sizes[trial.cell] = sum(file.stat().st_size for file in (self.results / "trials" / trial.id).iterdir())

    def require(self, due: Mapping[str, int]) -> None:
        """`due` counts the trials that each cell still needs."""
        needed = sum(self.sizes[cell] * count for cell, count in due.items())
        if needed and (short := shortage(self.results, needed, REPORT_BYTES)):
            raise InputError(
                f"The logs of the {counted(sum(due.values()), 'trial')} still to run {short}. Make room and run the "
                "same command again, or give results= a folder on a larger disk, or log fewer events."
            )
