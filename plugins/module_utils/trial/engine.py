"""Starting and stopping the engine, on the kernel that runs it."""

from __future__ import annotations

import os
import signal
import time
from datetime import datetime, timezone
from typing import Any, Dict, Mapping

from .. import xdp
from ..errors import HostError
from ..generators.receiving import receiving_end
from ..host_tuning import apply_host
from ..waiting import wait_until
from . import readback, suricata
from .arrivals import read_arrivals, start_counting
from .fingerprint import fingerprint
from .folders import TrialFolder
from .launcher import Launcher
from .link import await_link
from .nic_counters import counts_xdp_drops_as_dropped, read_counters
from .observer import lifetime_s
from .patience import wait_while_working
from .processes import Process, detach, registered

Record = Dict[str, Any]


def opening_record() -> Record:
    started = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
    return {"started": started, "launched": time.monotonic(), "start_s": None, "mismatches": []}


def start(params: Mapping[str, Any], launcher: Launcher) -> Record:
    engine, limits = params["engine"], params["limits"]
    folder, end = TrialFolder("receiver"), receiving_end(engine)
    record = opening_record()
    crash_log = folder.logs / "monitor-error.log"
    watcher = detach("receiver", "watcher", lambda: end.WATCHER(folder, params, launcher).run(), crash_log)
    wait_until(lambda: registered("receiver", "engine") or not watcher.is_alive(), limits["start_s"], interval=0.002)
    if crash_log.exists() or not registered("receiver", "engine"):
        raise HostError(f"Suricata could not be launched: {''.join(crash_log.read_text().splitlines()[-1:])}")
    (process,) = registered("receiver", "engine")

    trouble = wait_while_working(process, lambda: folder.has("engine-ready"), limits["start_s"], limits)
    record["start_s"] = time.monotonic() - record["launched"]
    if not trouble:
        try:
            record.update(_read_back(params, process, watcher))
            if engine["is_filtered"] and engine["interfaces"]:
                start_counting(engine, process)
            end.open(params["traffic"], lifetime_s(params))
        except (HostError, OSError):
            if not process.has_ended_within(0.5):
                raise
            trouble = "died"
    return {**record, "trouble": trouble, "counters": read_counters(engine["interfaces"])}


def _read_back(params: Mapping[str, Any], process: Process, watcher: Process) -> Record:
    engine, folder = params["engine"], TrialFolder("receiver")
    _settle(engine, process.pid)
    console = (folder.logs / "console.log").read_text(errors="replace")
    record: Record = {
        "mismatches": readback.mismatches(engine, process.pid, console),
        "threads": [sum(counts) for counts in zip(*readback.threads(engine, process.pid).values())],
        "ran": fingerprint(engine, process.pid),
    }
    wait_until(lambda: folder.has("engine-armed") or not watcher.is_alive(), params["limits"]["start_s"])
    binary = readback.differences({"Suricata's checksum": (engine["sha256"], record["ran"]["binary"])})
    return {**record, "mismatches": [*record["mismatches"], *binary, *folder.read("engine-armed")["mismatches"]]}


def _settle(engine: Mapping[str, Any], pid: int) -> None:
    """Do what can only be done once the engine runs."""
    if engine["xdp"] != "none":
        # A driver may rebuild its queues, and with them its IRQs, when a program attaches.
        apply_host(engine["host"])
    for thread, cpu in suricata.wanted_pins(engine, pid).items():
        os.sched_setaffinity(thread, {cpu})
    if engine["cpu_redirect"]:
        xdp.watch_redirects()
    for name in engine["interfaces"]:
        await_link(name)


def stop(engine: Mapping[str, Any], limits: Mapping[str, float], start: Record) -> Record:
    """`start` is what that function returned."""
    (process,), (watcher,) = registered("receiver", "engine"), registered("receiver", "watcher")
    record: Record = {"mismatches": []}
    if not start["trouble"] and not start["mismatches"]:
        record["drain_trouble"] = receiving_end(engine).drain(process, limits)
        if not record["drain_trouble"]:
            record.update(final_readings(engine, process.pid))
    if not start["trouble"] and not record.get("drain_trouble"):
        began = time.monotonic()
        process.send(signal.SIGTERM)
        # An engine that is to read a file may still be held.
        process.send(signal.SIGCONT)
        record["trouble"] = wait_while_working(process, lambda: not process.is_alive(), limits["stop_s"], limits)
        record["stop_s"] = time.monotonic() - began
    process.kill()
    # A profiler may still be working up its data.
    watcher.has_ended_within(limits["stall_s"] if engine["profile"] == "none" else limits["start_s"])
    return record


def final_readings(engine: Mapping[str, Any], pid: int) -> Record:
    """The filters' counters go with the engine, so they are read before it stops."""
    counters = read_counters(engine["interfaces"])
    if engine["cpu_redirect"]:
        counters["xdp/redirect"] = xdp.redirect_losses(pid)
    bypassing = {"xdp_filter", "bypass_filter"} & set(engine["programs"])
    bypassed = xdp.bypassed(pid) if bypassing else {"packets": 0, "bytes": 0}
    if engine["xdp"] == "driver" and counts_xdp_drops_as_dropped(first := engine["interfaces"][0]):
        counters[f"{first}/rx_dropped"] -= bypassed["packets"]
    arrived = read_arrivals() if engine["is_filtered"] and engine["interfaces"] else None
    return {
        "counters": counters,
        "bypassed": bypassed,
        "arrived": arrived,
        "mismatches": readback.host_mismatches(engine),
    }
