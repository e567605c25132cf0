"""What the readers of eve.json and stats.log have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

TOTAL = "Total"
# The counters that are followed over time, in the order of Record.progress.
PROGRESS = ("capture.kernel_packets", "decoder.pkts", "capture.kernel_drops")

# Counter values by thread name (or TOTAL) and dotted counter name.
Table = dict[str, dict[str, int]]


class Record(NamedTuple):
    """One dump of the counters. Only a log's last one is needed whole, so its table is made on demand."""

    uptime: int
    progress: tuple[int, ...]
    table: Callable[[], Table]
