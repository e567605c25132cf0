"""The records of a stats.log."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..thread_names import distinct_name
from .files import LOST_END, read_pieces
from .records import PROGRESS, TOTAL, Record, Table

HEADER = b"Date: "
NEXT_RECORD = b"-" * 20
UPTIME = re.compile(rb"\(uptime: (\d{1,9})d, (\d\d?)h (\d\d?)m (\d\d?)s\)")
AFTER_NAME = rb" *\|([^|\n]*)\| *(\d{1,20})[ \t\r]*\n"
ROW = re.compile(rb"\n([\w.-]+)(?=" + AFTER_NAME + rb")")
PROGRESS_ROWS = [re.compile(b"\n" + re.escape(name.encode()) + AFTER_NAME) for name in PROGRESS]
# A record has no end mark and omits zeros, but every release ends it with this counter, which is never zero.
# No figure is made from it, so it need not be whole.
LAST_ROW = re.compile(rb"\nflow\.memuse *\|[^|\n]*\| *\d+[ \t\r]*")


def read_stats_log(path: Path) -> Iterator[Record | None]:
    """Each record, and None for one that was cut off."""
    last_uptime, last_ends = 0, None
    for piece in read_pieces(path, HEADER, "record"):
        if piece == LOST_END:
            yield None
        for block in piece.split(HEADER)[1:]:
            uptime, ends = _uptime(block), len(LAST_ROW.findall(block))
            is_followed = block.rstrip().endswith(NEXT_RECORD)
            if last_ends is None:
                is_whole = ends > 0 or is_followed
            else:
                # The totals and the threads each end with LAST_ROW, and a new run may log only one of them.
                may_be_new_run = uptime is None or uptime < last_uptime or is_followed
                is_whole = ends >= (min(last_ends, 1) if may_be_new_run else last_ends)
            if uptime is None or not is_whole or not (ends or block.endswith(b"\n")):
                yield None
                continue
            last_uptime, last_ends = uptime, ends
            yield Record(uptime, tuple(_total(row.findall(block)) for row in PROGRESS_ROWS), partial(_table, block))
            # The next record has begun. Unless it follows whole, the log was cut in it.
            if is_followed or not (block.endswith(b"\n") or LAST_ROW.fullmatch(block, block.rfind(b"\n"))):
                yield None


def _uptime(block: bytes) -> int | None:
    if not (found := UPTIME.search(block)):
        return None
    days, hours, minutes, seconds = map(int, found.groups())
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def _total(rows: list[tuple[bytes, bytes]]) -> int:
    totals = [int(value) for thread, value in rows if thread.strip() == TOTAL.encode()]
    return totals[-1] if totals else sum(int(value) for __, value in rows)


def _table(block: bytes) -> Table:
    table: Table = {}
    # 3.0 cuts a thread's name to 15 characters, so that only a counter which comes again shows the next thread.
    current: dict[str, str] = {}
    for counter, label, value in ROW.findall(block):
        name, thread = counter.decode(), label.strip().decode(errors="replace")
        if thread not in current or (thread != TOTAL and name in table[current[thread]]):
            current[thread] = distinct_name(thread, table)
        table.setdefault(current[thread], {})[name] = int(value)
    return table
