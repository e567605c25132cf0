"""One spell of traffic on an engine that goes on running. All of this runs on the engine's kernel."""

from __future__ import annotations

import math
import os
import re
import time
from pathlib import Path
from typing import Any

from ..generators.cable import Quiet
from ..order import Order, Timeouts, Warm
from ..trial import engine as engine_control
from ..trial.engine import Record
from ..trial.folders import TrialFolder
from ..trial.launcher import Launcher
from ..trial.monitor import Monitor
from ..trial.nic_counters import packets_received
from ..trial.patience import wait_while_working
from ..trial.processes import Process, detach, registered
from ..trial.watcher import Watcher, undrained
from ..waiting import wait_until
from .command_socket import read_memcaps, set_memcaps

FOLDER = TrialFolder("receiver/probe")
ENGINE = TrialFolder("receiver")
STATS = ENGINE.logs / "stats.log"
# Every 3 s, this thread tells the others to publish their counters.
WAKER = "CW"
# An idle capture thread looks up this often. Once in each second of the clock, it then reads the kernel's counters.
IDLE_POLL_S = 0.12
# stats.log gets a record each second, and one holds some 20 kB for each thread.
RECORD_HEADER, RECORD_BYTES = b"Date: ", 8 << 20
WRITING_S = 0.03
# If more frames than this came after the watcher stopped waiting, test traffic may be among them.
STRAY_FRAMES = 3
# The counter of what is in use below each memcap.
MEMUSE = {
    "stream": "tcp.memuse",
    "stream-reassembly": "tcp.reassembly_memuse",
    "flow": "flow.memuse",
    "applayer-proto-http": "http.memuse",
}
# How the first line of an eve log or of a fast log begins.
EVENT = re.compile(rb'\{ ?"timestamp"|\S+ +(\[\w+\] )?\[\*\*\] ')


class ProbeWatcher(Watcher):
    """Follows the traffic as a trial's watcher does, and then awaits the counters."""

    def __init__(self, order: Order, process: Process) -> None:
        super().__init__(FOLDER, order, Launcher())
        self.process, self.pids = process, [process.pid]

    def is_alive(self) -> bool:
        return self.process.is_alive()

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    def run(self) -> None:
        with undrained("probe"):
            self.expect_traffic()
            FOLDER.write("armed", {})
            if not self.follow_traffic():
                return
            self.await_drain()
        received, drained = packets_received(self.engine["interfaces"]), time.time()
        self.keep_functions()
        if _await_counters(self.process, self.monitor, self.timeouts, drained):
            FOLDER.write("counted", {"received": received})


def arm(order: Order, warm: Warm) -> Record | None:
    """Return the counters before the traffic, or None if the engine has ended."""
    (process,) = registered("receiver", "engine")
    if not process.is_alive():
        return None
    before = _last_record()
    if warm["raises_memcaps"]:
        _raise_memcaps(before, order["timeouts"]["stall_s"])
    FOLDER.create()
    watcher = detach("receiver", "probe", ProbeWatcher(order, process).run, FOLDER.logs / "monitor-error.log")
    (FOLDER.logs / "stats-before.log").write_bytes(before)
    FOLDER.write("sizes", {log.name: log.stat().st_size for log in ENGINE.logs.iterdir()})
    record = engine_control.final_readings(order["engine"], process.pid)
    wait_until(lambda: FOLDER.has("armed") or not watcher.is_alive(), order["timeouts"]["start_s"], interval=0.002)
    return record


def read(order: Order, warm: Warm) -> tuple[Record, dict[str, str]] | None:
    """Return the counters after the traffic and the probe's logs, or None if the engine has failed."""
    (process,) = registered("receiver", "engine")
    engine, timeouts = order["engine"], order["timeouts"]
    if wait_while_working(process, Quiet(process, engine), timeouts["drain_s"], timeouts):
        return None
    received = packets_received(engine["interfaces"])
    # No more packets come, so these need not wait for the counters.
    record = engine_control.final_readings(engine, process.pid)
    for watcher in registered("receiver", "probe"):
        watcher.has_ended_within(timeouts["stop_s"] if _has_traffic() else 0)
        watcher.kill()
    # A sender that was late has outlasted the watcher's wait.
    in_step = FOLDER.has("counted") and received <= FOLDER.read("counted")["received"] + STRAY_FRAMES
    if not in_step and not _await_counters(process, Monitor(Path(os.devnull), [], 1), timeouts, time.time()):
        return None
    own = (FOLDER.logs / name for name in ("receiver-monitor.jsonl", "stats-before.log", "functions.json"))
    logs = {log.name: log.read_bytes() for log in (*own, ENGINE.logs / "console.log") if log.exists()}
    logs.update({"stats.log": _last_record(), **(_new_events() if warm["keeps_events"] else {})})
    # A guest answers in JSON.
    return record, {name: content.decode(errors="replace") for name, content in logs.items()}


def _raise_memcaps(record: bytes, deadline_s: float) -> None:
    """Earlier probes' flows hold their memory for minutes. Leave this probe the room that a new engine had."""
    if not ENGINE.has("memcaps"):
        ENGINE.write("memcaps", read_memcaps(deadline_s))
    with STATS.open("rb") as log:
        first = b"".join(log.read(RECORD_BYTES).split(RECORD_HEADER)[1:2])

    def in_use(text: bytes, name: str) -> int:
        found = re.search(rb"\n%s +\|[^|]*\| *(\d+)" % MEMUSE[name].encode(), text)
        return int(found[1]) if found else 0

    memcaps = {name: size for name, size in ENGINE.read("memcaps").items() if name in MEMUSE}
    set_memcaps({n: size + max(0, in_use(record, n) - in_use(first, n)) for n, size in memcaps.items()}, deadline_s)


def _new_events() -> dict[str, bytes]:
    """What each log of events has gained in this probe."""
    sizes, events = FOLDER.read("sizes"), {}
    for path in ENGINE.logs.iterdir():
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as log:
                if EVENT.match(log.read(100)):
                    log.seek(sizes.get(path.name, 0))
                    events[path.name] = log.read()
    return events


def _has_traffic() -> bool:
    return '"mark":"traffic"' in (FOLDER.logs / "receiver-monitor.jsonl").read_text()


def _await_counters(process: Process, monitor: Monitor, timeouts: Timeouts, idle_since: float) -> bool:
    """Wait until stats.log tells all that the engine has done."""

    def comes(condition: Any) -> bool:
        return (
            wait_until(lambda: not process.is_alive() or condition(), timeouts["stop_s"], 0.02) and process.is_alive()
        )

    def wakings() -> list[int]:
        threads = (thread for tree in monitor.read([process.pid])["processes"] for thread in tree["threads"].values())
        return [thread["sleeps"] for thread in threads if thread["name"] == WAKER]

    if not comes(lambda: time.time() > math.floor(idle_since) + 1 + IDLE_POLL_S):
        return False
    before = wakings()
    if not comes(lambda: wakings() != before):
        return False
    published = time.time() + IDLE_POLL_S
    return comes(lambda: published < STATS.stat().st_mtime < time.time() - WRITING_S)


def _last_record() -> bytes:
    """The last record in stats.log; empty if there is none yet."""
    wait_until(lambda: STATS.stat().st_mtime < time.time() - WRITING_S, 1)
    with STATS.open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - RECORD_BYTES))
        return b"".join(log.read().rpartition(b"\n" + RECORD_HEADER)[1:])
