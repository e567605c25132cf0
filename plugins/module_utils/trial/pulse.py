"""A process that wakes a hundred times a second, and logs each time that its host or the engine stood still.

It also logs the moments at which it finds a packet thread waiting for the disk.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import time
from pathlib import Path

from ..suricata.process import packet_threads
from .processes import Process, cpu_seconds, detach, stat_fields

BEAT_S = 0.01
# Suricata's main thread wakes every 10 ms, even without traffic, and so does a guest that runs it.
PAUSE_S = 0.04


def start_pulse(side: str, log: Path, engine: int | None = None) -> Process:
    """Start the process. It ends with `engine`, which may be a guest's QEMU, or else with the caller."""
    subject = engine or os.getpid()
    return detach(side, "pulse", lambda: _beat(log, subject, bool(engine)), log.with_name("pulse-error.log"))


class _HostStalls:
    """Detects a pause of the whole host: this process woke late, and had not been waiting for a CPU."""

    def __init__(self) -> None:
        self._schedstat = os.open("/proc/self/schedstat", os.O_RDONLY)
        self._waits = [self._waited()] * 2

    def _waited(self) -> float:
        return int(os.pread(self._schedstat, 64, 0).split()[1]) / 1e9

    def find(self, last: float, now: float) -> tuple[float, float] | None:
        # A wait may have come just before or after a look at the clock, so those of two beats count.
        self._waits.append(self._waited())
        late = now - last - BEAT_S - (self._waits[-1] - self._waits.pop(0))
        return (now - late, now) if late > BEAT_S else None


class _EnginePauses:
    """Detects a pause of the engine: none of its threads got any CPU, and it was not waiting for swapped pages."""

    def __init__(self, pid: int) -> None:
        self._pid, self._used, self._progressed = pid, 0.0, time.monotonic()
        self._faults: str | None = None

    def _major_faults(self) -> str:
        return stat_fields(f"/proc/{self._pid}/stat")[10]

    def find(self, last: float, now: float) -> tuple[float, float] | None:
        if (used := cpu_seconds(self._pid)) == self._used:
            if self._faults is None and now - self._progressed > PAUSE_S:
                self._faults = self._major_faults()
            return None
        pause = (self._progressed, last) if self._faults and self._faults == self._major_faults() else None
        self._used, self._progressed, self._faults = used, now, None
        return pause


class _DiskWaits:
    """Looks at one packet thread in each beat, so that its cost does not grow with their number."""

    def __init__(self, pid: int) -> None:
        self._files = itertools.cycle([f"/proc/{pid}/task/{thread}/stat" for thread in packet_threads(pid)])

    def find(self, now: float) -> tuple[float, float] | None:
        file = next(self._files, None)
        return (now - BEAT_S, now) if file and stat_fields(file)[1] == "D" else None


def _beat(log: Path, subject: int, is_engine: bool) -> None:
    # Reading a process that has ended raises OSError.
    with contextlib.suppress(OSError), log.open("w", buffering=1) as file:
        host, engine, last = _HostStalls(), _EnginePauses(subject), time.monotonic()
        disk = _DiskWaits(subject)
        while True:
            time.sleep(BEAT_S)
            now = time.monotonic()
            spans = {"host": host.find(last, now), "engine": engine.find(last, now), "disk": disk.find(now)}
            for what, span in spans.items():
                if span and (is_engine or what == "host"):
                    file.write(json.dumps({"of": what, "began": span[0], "ended": span[1]}) + "\n")
            last = now
