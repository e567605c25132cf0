"""What each cell detected, as a DataFrame."""

from __future__ import annotations

from statistics import median

import pandas as pd

from ..cells.detections import counts
from ..experiment import Experiment
from .measures import with_factors

COLUMNS = ["kind", "name", "revision", "message", "median", "least", "most"]


def detections_table(experiment: Experiment) -> pd.DataFrame:
    cells, rows = [], []
    for cell in experiment.cells:
        for item, sample in counts(cell).items():
            if item.kind != "alerts":
                signature = cell.signatures[item.name] if item.kind == "signature" else None
                rule = (signature.revision, signature.message) if signature else (None, None)
                cells.append(cell)
                rows.append((*item, *rule, median(sample), sample[0], sample[-1]))
    return with_factors(experiment, cells, pd.DataFrame(rows, columns=COLUMNS))
