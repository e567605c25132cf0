"""The summary that tcpreplay prints at its end."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from .files import read_tail

ACTUAL = re.compile(r"Actual: (\d{1,20}) packets \((\d{1,20}) bytes\) sent in (\d+\.\d+) seconds")
RATED = re.compile(r" (\d+(?:\.\d+)?) pps")
# The last line that is needed. It must be whole, or its number may lack digits.
FAILED = re.compile(r"Failed packets:[ \t]+(\d{1,20})\s")
FAILED_WRITES = re.compile(r"Failed write attempts: (\d{1,20})")
LATER_PART = re.compile(r"\.part\d+\.log$")
# Before the summary, a log may have a warning for every packet.
TAIL_BYTES = 1 << 16


@dataclass
class ReplayLog:
    """Without `complete`, tcpreplay died before its summary, and the counts are those of its last progress line."""

    complete: bool = False
    sent: int = 0
    bytes: int = 0
    seconds: float = 0.0
    failed: int = 0


def read_tcpreplay(path: Path | str) -> ReplayLog:
    return parse_tcpreplay(read_tail(Path(path), TAIL_BYTES))


def read_replay(path: Path) -> ReplayLog:
    """Read a replay's log, and those of the processes that continued it, such as tcpreplay-1.part2.log."""
    names = (path.with_suffix(f".part{number}.log") for number in count(2))
    parts = [read_tcpreplay(log) for log in (path, *takewhile(Path.exists, names))]
    totals = (sum(getattr(part, name) for part in parts) for name in ("sent", "bytes", "seconds", "failed"))
    return ReplayLog(all(part.complete for part in parts), *totals)


def parse_tcpreplay(text: str) -> ReplayLog:
    """Read the last summary; `--stats` prints earlier ones along the way."""
    summaries = list(ACTUAL.finditer(text))
    if not summaries:
        return ReplayLog()
    actual = summaries[-1]
    rest = text[actual.end() :]
    sent, seconds = int(actual[1]), float(actual[3])
    # From one second up, the time is cut to two decimals; the rate keeps the precision.
    if (rated := RATED.search(rest)) and float(rated[1]) >= 100:
        seconds = sent / float(rated[1])
    return ReplayLog(
        complete=bool(FAILED.search(rest)),
        sent=sent,
        bytes=int(actual[2]),
        seconds=seconds,
        failed=max(_sum(FAILED, rest), _sum(FAILED_WRITES, rest)),
    )


def _sum(pattern: re.Pattern[str], text: str) -> int:
    return sum(map(int, pattern.findall(text)))
