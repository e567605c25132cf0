"""What one cell detected that another did not: alerts by signature, events by type, and what the parsers saw."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, inf, sqrt
from statistics import fmean, median
from typing import Literal, NamedTuple

import numpy as np

from ..record import Trial
from ..stats import p_exceeds
from ..text import listed, number
from .cell import Cell
from .effects import EFFECT, SmallestEffect, worsening

# The chance that counts which vary by nature, all together, pass for a change.
FALSE_CHANGE = 0.01
# Fewer trials cannot show that a count never varies.
FEWEST_TRIALS = 3
# Packet loss takes detections at random, so a count then varies by about its square root.
RANDOM_SPREADS = 4
# More of these does not mean that more was seen: lost packets and timeouts add to them.
NEUTRAL_EVENTS = ("anomaly", "drop", "engine", "flow", "netflow")
# Suricata's own rules on decoder, stream and parser events.
ENGINE_SIDS = range(2_200_000, 2_300_000)
LONGEST_MESSAGE = 60


class Item(NamedTuple):
    """`alerts` is their total, and stands in for signatures that a side did not log."""

    kind: Literal["signature", "alerts", "event", "parsed"]
    name: str = ""


@dataclass(frozen=True)
class Change:
    """`before` is the reference's typical count in a trial; in a search, in one pass of the trace."""

    item: Item
    title: str
    before: float
    after: float
    # Otherwise it looks real, and more trials would tell.
    confirmed: bool
    # Whether the count has fallen, and that means that less was seen.
    is_loss: bool
    p: float = np.nan


@lru_cache(maxsize=4096)
def counts(cell: Cell) -> dict[Item, list[int]]:
    """Of each item that occurred or was logged, its count in each valid trial that can tell, sorted."""
    items = {item: None for trial in cell.trials for item in _items(trial)}
    return {item: _sample(cell, item) for item in items}


def title(item: Item, *cells: Cell) -> str:
    if item.kind != "signature":
        return {"alerts": "all alerts", "event": f"{item.name} events", "parsed": f"{item.name} transactions"}[
            item.kind
        ]
    message = next(cell.signatures[item.name].message for cell in cells if item.name in cell.signatures)
    short = message if len(message) <= LONGEST_MESSAGE else f"{message[: LONGEST_MESSAGE - 3]}..."
    return f'sid {item.name} "{short}"' if short else f"sid {item.name}"


def knows_signatures(cell: Cell) -> bool:
    return any(trial.signatures is not None for trial in cell.trials)


def shared_samples(reference: Cell, other: Cell) -> dict[Item, tuple[list[int], list[int]]]:
    by_signature = knows_signatures(reference) and knows_signatures(other)
    items = (item for item in counts(reference) | counts(other) if item.kind != "alerts" or not by_signature)
    pairs = {
        item: tuple(counts(cell).get(item) or _sample(cell, item) for cell in (reference, other)) for item in items
    }
    return {item: (before, after) for item, (before, after) in pairs.items() if before and after}


def varying_items(reference: Cell, other: Cell) -> int:
    return sum(any(side[0] != side[-1] for side in pair) for pair in shared_samples(reference, other).values())


def changes(reference: Cell, other: Cell, effect: SmallestEffect = EFFECT, varying: int | None = None) -> list[Change]:
    """Those beyond noise: signatures first, and the largest first. `varying` counts the tests that share the risk."""
    varying = varying_items(reference, other) if varying is None else varying
    share, found = effect.percent / 100, []
    for item, (before, after) in shared_samples(reference, other).items():
        if reference.searches:
            shift = _per_pass(reference, other, item, share)
        else:
            shift = _shift(before, after, share, varying, exact=item.kind in ("signature", "alerts"))
        if shift:
            is_loss = shift.after < shift.before and _shows_sight(item, reference, other)
            found.append(Change(item, title(item, reference, other), *shift[:3], is_loss, shift.p))
    return sorted(found, key=lambda change: (change.item.kind != "signature", -abs(change.before - change.after)))


@lru_cache(maxsize=4096)
def misses(cell: Cell, rival: Cell) -> list[Change]:
    """What a cell failed to detect that a rival with the same rules did, unless lost packets could be all of it."""
    if (
        counts(cell) == counts(rival)
        or not _have_same_rules(cell, rival)
        or cell.key(["trace"]) != rival.key(["trace"])
    ):
        return []
    lost = [change for change in changes(rival, cell) if change.is_loss]
    if not _lost_packets(cell):
        return lost
    return [
        change
        for change in lost
        if change.item.kind != "alerts"
        and (change.confirmed or change.before - change.after > RANDOM_SPREADS * sqrt(change.before + change.after))
    ]


def detects_less(cell: Cell, rival: Cell) -> bool:
    """Where each misses something, the one that misses more. Alerts weigh more than anything else."""
    return _weight(misses(cell, rival)) > _weight(misses(rival, cell))


def sighted_first(ordered: Sequence[Cell]) -> list[Cell]:
    """The same order, but that no cell stands before one than which it detects less."""
    left, result = list(ordered), []
    while left:
        sighted = (c for c in left if not any(detects_less(c, rival) for rival in left))
        result.append(next(sighted, left[0]))
        left.remove(result[-1])
    return result


def loses_more(cell: Cell, rival: Cell) -> bool:
    """Whether it lost so many more packets that they account for what it missed."""
    measure = "loss_percent" if cell.knows("loss_percent") and rival.knows("loss_percent") else "decoded"
    return not cell.searches and worsening(measure, rival, cell) > EFFECT.of(measure, rival)


def changes_text(found: Sequence[Change], most: int = 3) -> str:
    return listed([f"{c.title} ({number(c.after)} instead of {number(c.before)})" for c in found], most)


class _Shift(NamedTuple):
    before: float
    after: float
    confirmed: bool
    p: float = np.nan


def _shift(before: list[int], after: list[int], share: float, varying: int, exact: bool) -> _Shift | None:
    """With `exact`, a count that never varies has changed even if only by one."""
    typical = median if median(before) != median(after) else fmean
    old, new = typical(before), typical(after)
    low, high = (after, before) if new < old else (before, after)
    gap, spread = abs(old - new), max(low[-1] - low[0], high[-1] - high[0])
    matters, enough = gap > max(share * old, 1), min(len(before), len(after)) >= FEWEST_TRIALS
    # For a count that varies by nature, either is as rare as heads in every trial of one side and tails in the other's.
    if (low[-1] == 0 < high[0]) or (gap and not spread and (matters or (exact and enough))):
        p = 0.5 ** (len(before) + len(after))
        # One more or one fewer is just what a threshold does.
        return _Shift(old, new, enough and p * varying <= FALSE_CHANGE / (1 if gap > 1 else 10), p)
    if not matters:
        return None
    p = float(p_exceeds([np.array(low, float), np.array(high, float)])[0, 1])
    if p * varying <= FALSE_CHANGE:
        return _Shift(old, new, True, p)
    far_apart = low[-1] < high[0] and gap > 2 * spread
    # Some trials lost most of what every trial of the reference had.
    collapsed = before[0] - after[0] > max(
        before[0] / 2, RANDOM_SPREADS * sqrt(before[0]), 2 * (before[-1] - before[0])
    )
    return _Shift(old, new, False, p) if far_apart or (collapsed and new < old) else None


def _per_pass(reference: Cell, other: Cell, item: Item, share: float) -> _Shift | None:
    """Searches end at different rates, and their trials stop in the middle of the trace."""
    (old, old_least, old_most), (new, new_least, new_most) = (_pass_counts(cell, item) for cell in (reference, other))
    raw = [median(_sample(cell, item)) for cell in (reference, other)]
    # A threshold lets the same number through in the same time. Reused flows raise fewer alerts, too.
    if all(raw) and (abs(raw[0] - raw[1]) <= max(share * raw[0], 1) or reference.flows_reused or other.flows_reused):
        return None
    # A threshold may also need more traffic than one side had.
    rare = max(old, new) < 0.5 and (raw[0] > raw[1]) == (reference.median("sent") > other.median("sent"))
    apart = new_most < old_least * (1 - share) or old_most < new_least * (1 - share)
    return _Shift(old, new, True) if apart and not rare else None


def _pass_counts(cell: Cell, item: Item) -> tuple[float, float, float]:
    """The count in one pass of the trace: its estimate, and the least and the most that it can be."""
    rows = []
    for trial in cell.trials:
        if (count := _count(trial, item)) is not None:
            replays = trial.probe["replays"]
            passes = (trial.measures["sent"] or 0) / replays / (cell.trace_packets or inf)
            each = count / replays
            rows.append(
                (each / passes, each / ceil(passes), each / int(passes) if passes >= 1 else inf)
                if passes
                else (0, 0, inf)
            )
    estimates, least, most = zip(*rows, strict=True)
    return median(estimates), min(least), max(most)


def _shows_sight(item: Item, reference: Cell, other: Cell) -> bool:
    """Whether a higher count in the reference means that it saw more. Lost packets set off Suricata's own rules."""
    if item.kind in ("event", "parsed"):
        # Releases count these in different ways.
        return reference.version == other.version and item.name not in NEUTRAL_EVENTS
    may_be_of_engine = item.kind == "alerts" or (item.name.isdecimal() and int(item.name) in ENGINE_SIDS)
    return not (may_be_of_engine and (_lost_packets(reference) or loses_more(reference, other)))


def _have_same_rules(one: Cell, other: Cell) -> bool:
    """Other logs say so by their folders' names, or by how many rules Suricata was given."""
    named = [name for name in one.factors | other.factors if "rule" in name and not name.startswith("config.")]
    given = [cell.median("rules_loaded") + cell.median("rules_rejected", 0) for cell in (one, other)]
    return one.key(named) == other.key(named) and (bool(named) or not abs(given[0] - given[1]) > 0)


def _lost_packets(cell: Cell) -> bool:
    return any("loss" in trial.shortfalls for trial in cell.trials)


def _weight(lost: Sequence[Change]) -> tuple[float, float]:
    shares = [(change.item.kind in ("signature", "alerts"), 1 - change.after / change.before) for change in lost]
    return sum(share for alerts, share in shares if alerts), sum(share for alerts, share in shares if not alerts)


def _items(trial: Trial) -> Iterator[Item]:
    yield from (Item("signature", name) for name in trial.signatures or ())
    yield Item("alerts")
    yield from (Item("event", name) for name in trial.events)
    yield from (Item("parsed", name) for name in trial.parsed or ())


def _count(trial: Trial, item: Item) -> int | None:
    if item.kind == "signature":
        if trial.signatures is None:
            return None
        return trial.signatures[item.name].alerts if item.name in trial.signatures else 0
    if item.kind == "parsed":
        return None if trial.parsed is None else trial.parsed.get(item.name, 0)
    total = trial.measures.get("alerts")
    return trial.events.get(item.name) if item.kind == "event" else None if total is None else int(total)


def _sample(cell: Cell, item: Item) -> list[int]:
    return sorted(count for trial in cell.trials if (count := _count(trial, item)) is not None)
