"""The records of a stats.log."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .files import LOST_END, read_pieces
from .records import PROGRESS, TOTAL, Record, Table

HEADER = b"Date: "
NEXT_RECORD = b"-" * 20
UPTIME = re.compile(rb"\(uptime: (\d+)d, (\d+)h (\d+)m (\d+)s\)")
AFTER_NAME = rb" *\| *([^|\n]*?) *\| *(\d+)[ \t\r]*\n"
ROW = re.compile(rb"\n([\w.-]+)(?=" + AFTER_NAME + rb")")
PROGRESS_ROWS = [re.compile(b"\n" + re.escape(name.encode()) + AFTER_NAME) for name in PROGRESS]
# A record has no end mark and omits zeros, but every release ends it with this counter, which is never zero.
LAST_ROW = re.compile(rb"\nflow\.memuse" + AFTER_NAME)


def read_stats_log(path: Path) -> Iterator[Record | None]:
    """Each record, or None in place of one that was cut off."""
    last_uptime = last_ends = 0
    for piece in read_pieces(path, HEADER):
        if piece == LOST_END:
            yield None
        for block in piece.split(HEADER)[1:]:
            uptime, ends, whole_lines = _uptime(block), len(LAST_ROW.findall(block)), block.endswith(b"\n")
            # The totals and the threads each end with LAST_ROW, and a new run may log only one of them.
            may_be_new_run = uptime is None or uptime < last_uptime or block.rstrip().endswith(NEXT_RECORD)
            ends_expected = min(last_ends, 1) if may_be_new_run else last_ends
            if uptime is None or ends < ends_expected or not (ends or whole_lines):
                yield None
                continue
            last_uptime, last_ends = uptime, ends
            yield Record(uptime, tuple(_total(row.findall(block)) for row in PROGRESS_ROWS), partial(_table, block))
            if not whole_lines:
                yield None


def _uptime(block: bytes) -> int | None:
    if not (found := UPTIME.search(block)):
        return None
    days, hours, minutes, seconds = map(int, found.groups())
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def _total(rows: list[tuple[bytes, bytes]]) -> int:
    values = {thread.decode(errors="replace"): int(value) for thread, value in rows}
    return values.get(TOTAL, sum(values.values()))


def _table(block: bytes) -> Table:
    table: Table = {}
    for name, thread, value in ROW.findall(block):
        table.setdefault(thread.decode(errors="replace"), {})[name.decode()] = int(value)
    return table
