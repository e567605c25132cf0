"""What differs between the provenances of two experiments."""

from __future__ import annotations

import pandas as pd

from ..cells.cell import Cell
from ..cells.detections import changes
from ..cells.groups import same_traffic, sent_text
from ..experiment import Experiment
from ..text import leaf_text, leaves, number


def differences(
    before: Experiment, after: Experiment, matched: list[str], pairs: dict[str, tuple[Cell, Cell]]
) -> pd.DataFrame:
    old, new = _facts(before, matched), _facts(after, matched)
    rows = [
        (fact, *_differing_lines(old.get(fact, ""), new.get(fact, "")))
        for fact in old | new
        if old.get(fact, "") != new.get(fact, "")
    ]
    rows += [
        (f"sent in {name}", *map(sent_text, pair))
        for name, pair in pairs.items()
        if all(cell.knows("sent") and not cell.offline for cell in pair)
        and not before.is_search
        and not same_traffic(*pair)
    ]
    rows += [
        (f"accelerator in {name}", baseline.accelerator, candidate.accelerator)
        for name, (baseline, candidate) in pairs.items()
        if candidate.trials and baseline.emulated != candidate.emulated
    ]
    rows += [
        (f"{change.title} in {name}", number(change.before), number(change.after))
        for name, pair in pairs.items()
        for change in changes(*pair)
        if change.item.kind in ("event", "parsed") and not change.is_loss
    ]
    return pd.DataFrame(rows, columns=["fact", "baseline", "candidate"])


def _facts(experiment: Experiment, matched: list[str]) -> dict[str, str]:
    fixed = {name: value for name, value in experiment.cells[0].factors.items() if name not in matched}
    return {".".join(path): leaf_text(value) for path, value in leaves({"factor": fixed, **experiment.provenance})}


def _differing_lines(old: str, new: str) -> tuple[str, ...]:
    """Reduce two long texts, such as the build information, to the lines that differ."""
    lines = [[" ".join(line.split()) for line in text.splitlines()] for text in (old, new)]
    common = set(lines[0]) & set(lines[1])
    return tuple("; ".join(line for line in side if line not in common) for side in lines)
