"""The median of a cell's trials at each checkpoint in time."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

import numpy as np

from ..stats import Floats
from .cell import Cell

CUMULATIVE = ("captured", "decoded", "dropped")
MAX_CHECKPOINTS = 300
SHORT_TRIAL_S = 10


class Curve(NamedTuple):
    seconds: Floats
    median: Floats
    trials: np.ndarray


def curves(cell: Cell) -> dict[str, Curve]:
    names = dict.fromkeys(name for trial in cell.trials for name, series in trial.series.items() if series.seconds)
    return {name: curve for name in names if len((curve := _curve(cell, name)).seconds)}


def _curve(cell: Cell, name: str) -> Curve:
    """A trial that has ended keeps its last count, so a cumulative median never falls.

    It has no level, such as CPU, any more: a level's curve ends once fewer than half of the trials are running.
    """
    samples = [series for trial in cell.trials if (series := trial.series.get(name)) and series.seconds]
    end = max(series.seconds[-1] for series in samples)
    step = 0.5 if end <= SHORT_TRIAL_S else ceil(end / MAX_CHECKPOINTS)
    seconds = np.arange(ceil(end / step) + 1, dtype=float) * step
    values = np.array([np.interp(seconds, series.seconds, series.values) for series in samples])
    if name not in CUMULATIVE:
        # Half a step of slack keeps a trial whose only sample fell between two checkpoints.
        first, last = np.array([(series.seconds[0], series.seconds[-1]) for series in samples]).T[:, :, None]
        values[(seconds < first - step / 2) | (seconds > last + step / 2)] = np.nan
    running = np.count_nonzero(~np.isnan(values), axis=0)
    kept = 2 * running >= len(samples)
    # Sorting puts the unknown values last; numpy.nanmedian is ten times slower.
    ordered, count, columns = np.sort(values[:, kept], axis=0), running[kept], np.arange(kept.sum())
    return Curve(seconds[kept], (ordered[(count - 1) // 2, columns] + ordered[count // 2, columns]) / 2, count)
