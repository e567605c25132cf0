"""How evenly a cell's worker threads shared the work."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..record import Trial
from .cell import Cell

MIN_WORK = 100


class Balance(NamedTuple):
    """Percentages of `unit` by worker, the busiest first."""

    unit: str
    shares: list[float]


def balance(cell: Cell) -> Balance | None:
    """Workers are matched by rank and not by name: which one gets the large flows changes from trial to trial."""
    balances = [found for trial in cell.trials if (found := _trial_balance(trial))]
    if not balances:
        return None
    unit, workers = Counter((found.unit, len(found.shares)) for found in balances).most_common(1)[0][0]
    alike = [found.shares for found in balances if (found.unit, len(found.shares)) == (unit, workers)]
    return Balance(unit, np.median(alike, axis=0).tolist())


def _trial_balance(trial: Trial) -> Balance | None:
    # In autofp mode only the capture threads count packets.
    autofp = any(thread.packets is None and thread.sessions is not None for thread in trial.threads)
    counts = [thread.sessions if autofp else thread.packets for thread in trial.threads]
    work = sorted((count for count in counts if count is not None), reverse=True)
    if sum(work) < MIN_WORK:
        return None
    # stats.log omits zeros, and so a worker that got nothing.
    workers = trial.factors.get("worker_threads") if autofp else trial.measures.get("threads_started")
    work += [0] * (int(workers) - len(work) if isinstance(workers, int | float) else 0)
    return Balance("TCP sessions" if autofp else "packets", [100 * count / sum(work) for count in work])


def cpu_by_thread(cell: Cell) -> dict[str, float]:
    values: dict[str, list[float]] = {}
    for trial in cell.trials:
        for thread in trial.threads:
            if thread.cpu_percent is not None:
                values.setdefault(thread.name, []).append(thread.cpu_percent)
    return {name: float(np.median(sample)) for name, sample in values.items()}
