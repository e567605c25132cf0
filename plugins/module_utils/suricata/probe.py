"""One spell of traffic on an engine that goes on running. All of this runs on the engine's kernel."""

from __future__ import annotations

import math
import os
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
from .command_socket import capture_counters, read_memcaps, set_memcaps

FOLDER = TrialFolder("receiver/probe")
ENGINE = TrialFolder("receiver")
STATS = ENGINE.logs / "stats.log"
# Every 3 s, this thread tells the others to publish their counters. 3.0 has the second name.
WAKER = ("CW", "StatsWakeup")
# An idle capture thread looks up this often. Once in each second of the clock, it then reads the kernel's counters.
IDLE_POLL_S = 0.12
# stats.log gets a record each second, and one holds some 20 kB for each thread.
RECORD_HEADER, TAIL_BYTES = b"Date: ", 8 << 20
WRITING_S = 0.03
# If more frames than this came after the watcher stopped waiting, test traffic may be among them.
STRAY_FRAMES = 3


class ProbeWatcher(Watcher):
    """Follows the traffic as a trial's watcher does, and then awaits the counters."""

    def __init__(self, order: Order, warm: Warm, process: Process) -> None:
        super().__init__(FOLDER, order, Launcher())
        self.warm, self.process, self.pids = warm, process, [process.pid]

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
        received = packets_received(self.engine["interfaces"])
        if _await_counters(self.process, self.monitor, self.timeouts, self.warm["quick"]):
            FOLDER.write("counted", {"received": received})


def arm(order: Order, warm: Warm) -> Record | None:
    """Return the counters before the traffic, or None if the engine has ended."""
    (process,) = registered("receiver", "engine")
    if not process.is_alive():
        return None
    # stats.log may lack the end of a quick probe, which must not count for one that relies on it.
    if warm["follows_quick"] and not warm["quick"]:
        _await_counters(process, _spare_monitor(), order["timeouts"], quick=False)
    if warm["memcap_scale"] > 1:
        _scale_memcaps(warm["memcap_scale"], order["timeouts"]["stall_s"])
    FOLDER.create()
    watcher = detach("receiver", "probe", ProbeWatcher(order, warm, process).run, FOLDER.logs / "monitor-error.log")
    wait_until(lambda: FOLDER.has("armed") or not watcher.is_alive(), order["timeouts"]["start_s"], interval=0.002)
    (FOLDER.logs / "stats-before.log").write_bytes(_last_record())
    return _readings(order, warm, process)


def read(order: Order, warm: Warm) -> tuple[Record, dict[str, str]] | None:
    """Return the counters after the traffic and the probe's logs, or None if the engine has failed."""
    (process,) = registered("receiver", "engine")
    engine, timeouts = order["engine"], order["timeouts"]
    if wait_while_working(process, Quiet(process, engine), timeouts["drain_s"], timeouts):
        return None
    received = packets_received(engine["interfaces"])
    for watcher in registered("receiver", "probe"):
        watcher.has_ended_within(timeouts["stop_s"] if _has_traffic() else 0)
        watcher.kill()
    # A sender that was late has outlasted the watcher's wait.
    in_step = FOLDER.has("counted") and received <= FOLDER.read("counted")["received"] + STRAY_FRAMES
    if not in_step and not _await_counters(process, _spare_monitor(), timeouts, warm["quick"]):
        return None
    if not (record := _readings(order, warm, process)):
        return None
    logs = {name: (FOLDER.logs / name).read_bytes() for name in ("receiver-monitor.jsonl", "stats-before.log")}
    logs.update({"stats.log": _last_record(), "console.log": (ENGINE.logs / "console.log").read_bytes()})
    # A guest answers in JSON.
    return record, {name: content.decode(errors="replace") for name, content in logs.items()}


def _scale_memcaps(scale: float, deadline_s: float) -> None:
    """Earlier probes' flows hold their memory for minutes, so each probe brings its own share of every memcap."""
    if not ENGINE.has("memcaps"):
        ENGINE.write("memcaps", read_memcaps(deadline_s))
    set_memcaps({name: int(scale * size) for name, size in ENGINE.read("memcaps").items()}, deadline_s)


def _readings(order: Order, warm: Warm, process: Process) -> Record | None:
    record = engine_control.final_readings(order["engine"], process.pid)
    if not warm["quick"]:
        return record
    capture = capture_counters(order["engine"]["interfaces"], order["timeouts"]["stall_s"])
    return {**record, "capture": capture} if capture else None


def _spare_monitor() -> Monitor:
    return Monitor(Path(os.devnull), [], 1)


def _has_traffic() -> bool:
    return '"mark":"traffic"' in (FOLDER.logs / "receiver-monitor.jsonl").read_text()


def _await_counters(process: Process, monitor: Monitor, timeouts: Timeouts, quick: bool) -> bool:
    """Wait until the command socket, and unless `quick` also stats.log, tells all that an idle engine has done."""

    def comes(condition: Any) -> bool:
        return (
            wait_until(lambda: not process.is_alive() or condition(), timeouts["stop_s"], 0.02) and process.is_alive()
        )

    def wakings() -> list[int]:
        threads = (thread for tree in monitor.read([process.pid])["processes"] for thread in tree["threads"].values())
        return [thread["sleeps"] for thread in threads if thread["name"].startswith(WAKER)]

    kernel_counters_read = math.floor(time.time()) + 1 + IDLE_POLL_S
    if not comes(lambda: time.time() > kernel_counters_read) or quick:
        return process.is_alive()
    before = wakings()
    if not comes(lambda: wakings() != before):
        return False
    published = time.time() + IDLE_POLL_S
    return comes(lambda: published < STATS.stat().st_mtime < time.time() - WRITING_S)


def _last_record() -> bytes:
    """The last record in stats.log; empty if there is none yet."""
    wait_until(lambda: STATS.stat().st_mtime < time.time() - WRITING_S, 1)
    with STATS.open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - TAIL_BYTES))
        return b"".join(log.read().rpartition(b"\n" + RECORD_HEADER)[1:])
