"""What one cell detected that another did not: alerts by signature, events by type, and what the parsers saw."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import nan
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from ..record import Trial
from ..text import listed, number
from .cell import Cell
from .checksums import checksums
from .effects import EFFECT, SmallestEffect, worsening
from .shifts import RANDOM_SPREADS, Tally, is_beyond_chance, shift_in_search, shift_in_sweep

# A higher count of these does not mean that more was detected: lost packets and timeouts add to them.
NEUTRAL_EVENTS = ("anomaly", "drop", "engine", "flow", "netflow")
# Suricata's own rules on decoder, stream and parser events. Loss, memcaps and split flows set them off.
ENGINE_SIDS = range(2_200_000, 2_300_000)
# Added to a count when misses are weighed, so that missing all of this many equals missing half of a large number.
FEW = 5
LONGEST_MESSAGE = 60


class Item(NamedTuple):
    """`alerts` is their total, and stands in for signatures that a cell did not log."""

    kind: Literal["signature", "alerts", "event", "parsed"]
    name: str = ""

    @property
    def is_of_engine(self) -> bool:
        return self.kind == "signature" and self.name.isdecimal() and int(self.name) in ENGINE_SIDS


@dataclass(frozen=True)
class Change:
    """`before` is the reference's typical count in a trial; in a search, in one pass of the trace."""

    item: Item
    title: str
    before: float
    after: float
    # False if the change looks real, but only more trials could prove it.
    confirmed: bool
    # Whether the count has fallen in a way that means that less was detected.
    is_loss: bool
    p: float = nan


Samples = dict[Item, list[int]]
_COUNTS: WeakKeyDictionary[Cell, Samples] = WeakKeyDictionary()
_MISSES: WeakKeyDictionary[Cell, WeakKeyDictionary[Cell, list[Change]]] = WeakKeyDictionary()


def counts(cell: Cell) -> Samples:
    """For each item that occurred or was logged, its sorted counts in the valid trials whose logs show it."""
    if cell not in _COUNTS:
        items = dict.fromkeys(item for trial in cell.trials for item in _items(trial))
        _COUNTS[cell] = {item: _sample(cell, item) for item in items}
    return _COUNTS[cell]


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


def varying_items(reference: Cell, other: Cell) -> int:
    return len({item for cell in (reference, other) for item, s in counts(cell).items() if s and s[0] != s[-1]})


def changes(reference: Cell, other: Cell, effect: SmallestEffect = EFFECT, varying: int | None = None) -> list[Change]:
    """The changes beyond noise: signatures first, then by size. `varying` is how many tests share the risk."""
    return _changes(reference, other, effect, varying, only_falls=False)


def misses(cell: Cell, rival: Cell) -> list[Change]:
    """What a cell failed to detect that a rival with the same trace and rules did, unless chance could be all of it."""
    known = _MISSES.setdefault(cell, WeakKeyDictionary())
    if rival not in known:
        # A sensor that dies keeps no detections.
        competes = not rival.has_crashed and cell.key(["trace"]) == rival.key(["trace"]) and _same_rules(cell, rival)
        falls = _changes(rival, cell, EFFECT, None, only_falls=True) if competes else []
        known[rival] = [change for change in falls if change.is_loss and _is_miss(change, cell)]
    return known[rival]


def detects_less(cell: Cell, rival: Cell) -> bool:
    """If each cell misses something, the one that misses more detects less. Alerts outweigh all other counts."""
    return bool(misses(cell, rival)) and _weight(misses(cell, rival)) > _weight(misses(cell=rival, rival=cell))


def sighted_first(ordered: Sequence[Cell]) -> list[Cell]:
    """Keep the order, except that a cell moves behind every cell that detects more than it does."""
    left, result = list(ordered), []
    while left:
        sighted = (cell for cell in left if not any(detects_less(cell, rival) for rival in left if rival is not cell))
        result.append(next(sighted, left[0]))
        left.remove(result[-1])
    return result


def loses_more(cell: Cell, rival: Cell) -> bool:
    """Whether a cell lost so many more packets than its rival that the loss explains what it missed."""
    measure = "loss_percent" if cell.knows("loss_percent") and rival.knows("loss_percent") else "decoded"
    return not cell.searches and worsening(measure, rival, cell) > EFFECT.of(measure, rival)


def changes_text(found: Sequence[Change], most: int = 3) -> str:
    return listed([f"{c.title} ({number(c.after)} instead of {number(c.before)})" for c in found], most)


def _changes(
    reference: Cell, other: Cell, effect: SmallestEffect, varying: int | None, only_falls: bool
) -> list[Change]:
    old, new, share, found = counts(reference), counts(other), effect.percent / 100, []
    by_signature = knows_signatures(reference) and knows_signatures(other)
    for item in old if only_falls else old | new:
        before, after = old.get(item) or _sample(reference, item), new.get(item) or _sample(other, item)
        if not before or not after or (item.kind == "alerts" and by_signature):
            continue
        if reference.searches:
            tallies = [_tallies(cell, item) for cell in (reference, other)]
            reused = bool(reference.flows_reused or other.flows_reused)
            shift = shift_in_search(tallies[0], tallies[1], share, reused) if all(tallies) else None
        elif before == after or (only_falls and after[0] >= before[0] and after[-1] >= before[-1]):
            continue
        else:
            varying = varying_items(reference, other) if varying is None else varying
            shift = shift_in_sweep(before, after, share, varying, exact=item.kind in ("signature", "alerts"))
        if shift:
            is_loss = shift.after < shift.before and _shows_sight(item, reference, other, shift.after)
            found.append(Change(item, title(item, reference, other), *shift[:3], is_loss, shift.p))
    return sorted(found, key=lambda change: (change.item.kind != "signature", -abs(change.before - change.after)))


def _is_miss(change: Change, cell: Cell) -> bool:
    lossy = "loss" in cell.shortfalls
    if change.item.is_of_engine or (lossy and change.item.kind == "alerts"):
        return False
    spreads = RANDOM_SPREADS if lossy else RANDOM_SPREADS / 2
    return change.confirmed or bool(cell.searches) or is_beyond_chance(change.before, change.after, spreads)


def _shows_sight(item: Item, reference: Cell, other: Cell, left: float) -> bool:
    """Whether a higher count in the reference means that it saw more."""
    if item.kind in ("event", "parsed"):
        # Releases count these in different ways, and major ones name them differently too.
        majors = {cell.version.partition(".")[0] for cell in (reference, other)}
        return item.name not in NEUTRAL_EVENTS and (
            reference.version == other.version or (len(majors) == 1 and not left)
        )
    in_trouble = reference.shortfalls or reference.sample("wrong_thread").any() or loses_more(reference, other)
    return not (in_trouble and (item.kind == "alerts" or item.is_of_engine))


def _same_rules(one: Cell, other: Cell) -> bool:
    """Logs made without suribench have no checksums, so their folder names and rule counts are compared."""
    if (own := checksums(one, "rules")) and own == checksums(other, "rules"):
        return True
    named = [name for name in one.factors | other.factors if "rule" in name and not name.startswith("config.")]
    if named:
        return one.key(named) == other.key(named)
    given = [cell.median("rules_loaded") + cell.median("rules_rejected", 0) for cell in (one, other)]
    return not abs(given[0] - given[1]) > 0


def _weight(lost: Sequence[Change]) -> tuple[float, float]:
    shares = [(c.item.kind in ("signature", "alerts"), (c.before - c.after) / (c.before + FEW)) for c in lost]
    return sum(share for alerts, share in shares if alerts), sum(share for alerts, share in shares if not alerts)


def _tallies(cell: Cell, item: Item) -> list[Tally]:
    found = ((trial, _count(trial, item), trial.probe["replays"]) for trial in cell.trials)
    return [
        Tally(count, replays, (trial.measures["sent"] or 1) / replays / cell.trace_packets)
        for trial, count, replays in found
        if count is not None and cell.trace_packets
    ]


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
