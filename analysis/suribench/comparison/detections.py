"""Comparing what two runs detected."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import fmean

import pandas as pd

from ..cells.cell import Cell
from ..cells.detections import Change, Item, changes, counts, knows_signatures, title, varying_items
from ..cells.effects import SmallestEffect

Pairs = dict[str, tuple[Cell, Cell]]

SIGNATURE_COLUMNS = ["cell", "sid", "message", "change", "baseline", "candidate", "note"]


def compare_detections(pairs: Pairs, effect: SmallestEffect) -> tuple[list[tuple[object, ...]], pd.DataFrame]:
    """Rows for the table of verdicts, one for each thing that was lost; and the signatures that differ."""
    measured = {name: pair for name, pair in pairs.items() if all(cell.trials for cell in pair)}
    varying = sum(varying_items(*pair) for pair in measured.values())
    rows: list[tuple[object, ...]] = []
    signatures = []
    for name, (baseline, candidate) in measured.items():
        found = {change.item: change for change in changes(baseline, candidate, effect, varying)}
        rejected = _newly_rejected(baseline, candidate)
        for item in (Item("signature", sid) for sid in rejected):
            if fired := counts(baseline).get(item):
                # A signature whose rule is gone is a certain loss, however rarely it fired.
                before = found[item].before if item in found else fmean(fired)
                found[item] = Change(item, title(item, baseline), before, 0, confirmed=True, is_loss=True)
        trials = len(baseline.trials), len(candidate.trials)
        for change in found.values():
            # A sweep's total is tested with the other measures.
            if change.is_loss and (change.item.kind != "alerts" or baseline.searches):
                verdict = "regression" if change.confirmed else "too few trials"
                rows.append((name, _measure(change), change.before, change.after, *trials, change.p, verdict))
        signatures += [(name, *row) for row in _signature_rows(baseline, candidate, found, rejected)]
    return rows, pd.DataFrame(signatures, columns=SIGNATURE_COLUMNS)


def unknown_signatures(pairs: Pairs) -> list[str]:
    """The cells in which only the total of alerts could be compared."""
    return [
        name
        for name, pair in pairs.items()
        if all(cell.trials for cell in pair) and not all(map(knows_signatures, pair))
    ]


def _measure(change: Change) -> str:
    return f"sid {change.item.name}" if change.item.kind == "signature" else change.title


def _newly_rejected(baseline: Cell, candidate: Cell) -> dict[str, str]:
    return {
        sid.removeprefix("sid "): reason
        for sid, reason in candidate.rejected_rules.items()
        # Of two rules with one sid, the first stays.
        if sid not in baseline.rejected_rules and sid.removeprefix("sid ") not in candidate.signatures
    }


def _signature_rows(
    baseline: Cell, candidate: Cell, found: dict[Item, Change], rejected: dict[str, str]
) -> Iterator[tuple[object, ...]]:
    if not knows_signatures(baseline) or not knows_signatures(candidate):
        return
    old, new = baseline.signatures, candidate.signatures
    for sid, signature in (old | new).items():
        change = found.get(Item("signature", sid))
        revised = sid in old and sid in new and old[sid].revision != new[sid].revision
        if not change and not revised and sid in old and sid in new:
            continue
        kind = "changed" if sid in old and sid in new else "removed" if sid in old else "added"
        note = f"revision {old[sid].revision} to {new[sid].revision}" if revised else ""
        note = f"rejected: {rejected[sid]}" if sid in rejected else note
        means = (fmean(counts(cell).get(Item("signature", sid), [0])) for cell in (baseline, candidate))
        yield sid, signature.message, kind, *((change.before, change.after) if change else means), note
