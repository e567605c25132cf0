"""The stats records of an eve.json, found without parsing the events around them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .files import read_pieces
from .records import PROGRESS, TOTAL, USED, Record, Table

MARK = b'"stats"'
PROGRESS_PATHS = [name.split(".") for name in PROGRESS]
USED_PATHS = [name.split(".") for name in USED]
NUMBERS = {int, float}


def read_eve(path: Path) -> Iterator[Record | None]:
    """Each stats record, and None for a damaged one and at the end of a file that was cut off."""
    piece = b""
    for piece in read_pieces(path, b"\n", "line"):
        for line in _marked_lines(piece):
            if (event := _parse(line)) is None:
                yield None
            elif event.get("event_type") == "stats" and isinstance(stats := event.get("stats"), dict):
                whole = _is_whole(stats)
                yield Record(stats.get("uptime", 0), _progress(stats), partial(_table, stats)) if whole else None
    if piece.strip() and _parse(piece) is None:
        yield None


def _marked_lines(piece: bytes) -> Iterator[bytes]:
    end = 0
    while (found := piece.find(MARK, end)) >= 0:
        end = piece.find(b"\n", found)
        if end < 0:
            end = len(piece)
        yield piece[piece.rfind(b"\n", 0, found) + 1 : end]


def _parse(line: bytes) -> dict[str, Any] | None:
    import orjson

    # After a crash, the next run's first record continues the line that was cut off.
    try:
        event = orjson.loads(line[max(line.rfind(b'{"timestamp"'), 0) :])
    except orjson.JSONDecodeError:
        return None
    return event if isinstance(event, dict) else None


def _is_whole(stats: dict[str, Any]) -> bool:
    """Null, text or a negative number in place of a count is not 0: the record cannot be used."""
    try:
        parts = (stats, *_threads(stats).values())
        counts = [part[group].get(name, 0) for part in parts for group, name in USED_PATHS if group in part]
    except AttributeError:  # the damaged value stands where a group of counters belongs
        return False
    counts.append(stats.get("uptime", 0))
    return set(map(type, counts)) <= NUMBERS and min(counts) >= 0


def _threads(stats: dict[str, Any]) -> dict[str, dict[str, Any]]:
    # Suricata 7 puts two plain numbers among the threads.
    return {name: counters for name, counters in stats.get("threads", {}).items() if isinstance(counters, dict)}


def _progress(stats: dict[str, Any]) -> tuple[int, ...]:
    if "decoder" in stats:
        return tuple([stats.get(group, {}).get(name, 0) for group, name in PROGRESS_PATHS])
    threads = _threads(stats).values()
    return tuple(sum(thread.get(group, {}).get(name, 0) for thread in threads) for group, name in PROGRESS_PATHS)


def _table(stats: dict[str, Any]) -> Table:
    table = {name: _flatten(counters) for name, counters in _threads(stats).items()}
    if totals := _flatten(stats):
        table[TOTAL] = totals
    return table


def _flatten(counters: dict[str, Any]) -> dict[str, int]:
    """Counters two levels deep, such as tcp.sessions, and the parsers' own. The hundreds of others are details."""
    layer = counters.get("app_layer")
    parsers = {f"app_layer.{kind}": layer.get(kind) for kind in ("flow", "tx")} if isinstance(layer, dict) else {}
    return {
        f"{group}.{name}": int(value)
        for group, values in (counters | parsers).items()
        if isinstance(values, dict) and group != "threads"
        for name, value in values.items()
        if type(value) in NUMBERS
    }
