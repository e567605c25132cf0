"""Alerts by signature and events by type, from Suricata's eve and fast logs."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ..record import Signature, Trial
from .files import plain_name, read_chunks, read_pieces

EVE_START = re.compile(rb'\W{0,3}\{ ?"timestamp"')
FAST_LINE = re.compile(rb"\[\*\*\] \[(\d+):(\d+):(\d+)\] (.*?) \[\*\*\]")
# What tells the files of one output apart: a thread's number, or the time of a rotation.
PART = re.compile(r"[\d._-]+")


@dataclass(frozen=True)
class _Alert:
    signature_id: int
    gid: int = 1
    rev: int = 0
    signature: str = ""


@dataclass(frozen=True)
class _Event:
    event_type: str = ""
    alert: _Alert | None = None


@dataclass
class _Output:
    alerts: Counter[_Alert] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)


def add_detections(trial: Trial, files: Iterable[Path], logged_types: Iterable[str] = ()) -> None:
    """Files of other kinds are passed over. A type that is among `logged_types` and never occurs counts 0."""
    outputs: dict[str, _Output] = defaultdict(_Output)
    for path in {plain_name(path.name): path for path in sorted(files, reverse=True) if path.is_file()}.values():
        output = outputs[PART.sub("", plain_name(path.name))]
        for event, count in Counter(_events(path)).items():
            if event.event_type == "alert" and event.alert:
                output.alerts[event.alert] += count
            elif event.event_type not in ("", "alert", "stats"):
                output.events[event.event_type] += count
    # Several outputs may log the same things.
    alerts = max((output.alerts for output in outputs.values()), key=Counter.total, default=Counter())
    events = Counter[str]()
    for output in outputs.values():
        events |= output.events
    trial.events = dict(sorted((dict.fromkeys(logged_types, 0) | events).items()))

    # Fewer alerts than Suricata counted: the logs omit some, or were rotated. More: they hold other runs too.
    counted = trial.measures.get("alerts") or 0
    # Some releases also count matches that raise no alert. Our own logs are known to be whole.
    if (min(counted, 1) if trial.cell else counted) <= alerts.total() <= counted:
        trial.signatures = {}
        for alert, count in sorted(alerts.items(), key=lambda item: (item[0].gid, item[0].signature_id)):
            name = str(alert.signature_id) if alert.gid == 1 else f"{alert.gid}:{alert.signature_id}"
            trial.signatures.setdefault(name, Signature(0, alert.rev, alert.signature)).alerts += count


def _events(path: Path) -> Iterator[_Event]:
    head = b"".join(islice(read_chunks(path), 1))[:4096]
    if EVE_START.match(head) or plain_name(path.name) == "eve.json":
        for piece in read_pieces(path, b"\n", "line"):
            yield from _decoded(piece)
    elif FAST_LINE.search(head.partition(b"\n")[0]):
        for piece in read_pieces(path, b"\n", "line"):
            for gid, sid, rev, message in FAST_LINE.findall(piece):
                yield _Event("alert", _Alert(int(sid), int(gid), int(rev), message.decode(errors="replace")))


def _decoded(lines: bytes) -> list[_Event]:
    """A damaged line is left out."""
    import msgspec

    try:
        return msgspec.json.Decoder(_Event).decode_lines(lines)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        parts = lines.split(b"\n")
        return [event for line in parts for event in _decoded(line)] if len(parts) > 1 else []
