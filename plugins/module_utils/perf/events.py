"""Read what `perf script` prints."""

from __future__ import annotations

import re
from typing import Iterable, Iterator, NamedTuple

from ..errors import HostError

FIELDS = "comm,tid,time,event,period,ip,sym,symoff,dso,trace"
HEAD = re.compile(r" *(.*?) +(-?\d+) +(\d+\.\d+): +(?:(PERF_RECORD_[A-Z_]+)|(\d+) +(\S+):)(.*)")
FRAME = re.compile(r"\t *([0-9a-f]+) (.*?)(?:\+0x([0-9a-f]+))? \(([/\[].*)\)$")
KERNEL, KERNEL_START = "[kernel]", 1 << 63
NO_CALLER = (1 << 64) - 1


class RawFrame(NamedTuple):
    symbol: str
    offset: int
    file: str


class Event(NamedTuple):
    thread_name: str
    thread: int
    time: float
    name: str
    period: int
    detail: str
    # The innermost frame comes first.
    stack: list[RawFrame]


def read_events(lines: Iterable[str]) -> Iterator[Event]:
    event = None
    for line in lines:
        if line.startswith("\t"):
            if event and (frame := FRAME.match(line)) and (address := int(frame[1], 16)) != NO_CALLER:
                # perf knows no file for the kernel where /proc/kallsyms is hidden, as in a container.
                file = KERNEL if address >= KERNEL_START else frame[4]
                event.stack.append(RawFrame(frame[2], int(frame[3] or "0", 16), file))
        elif head := HEAD.match(line):
            if event:
                yield event
            thread_name, thread, time, record, period, name, detail = head.groups()
            event = Event(thread_name, int(thread), float(time), record or name, int(period or 0), detail.strip(), [])
            if event.name.startswith("PERF_RECORD_LOST"):
                raise HostError("perf lost events, because it got too little CPU or disk time. Lower the load.")
    if event:
        yield event


def system_call(event: Event) -> tuple[int, list[int]]:
    """The number and the arguments, from "NR 202 (55cbaa062108, 81, 1, 0, 0, 0)"."""
    number, __, rest = event.detail[3:].partition(" (")
    return int(number), [int(word, 16) for word in rest.partition(")")[0].split(", ")]
