"""Starting and stopping the engine, on the kernel that runs it."""

from __future__ import annotations

import os
import signal
import time
from datetime import datetime, timezone
from typing import Any, Dict

from ..errors import HostError
from ..generators import receiving_end
from ..host_tuning import apply_host
from ..order import EngineOrder, Order
from ..suricata import process as suricata
from ..suricata import readback, xdp
from ..suricata.fingerprint import fingerprint
from ..waiting import wait_until
from .arrivals import read_arrivals, start_counting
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


def start(order: Order, launcher: Launcher) -> Record:
    engine, timeouts = order["engine"], order["timeouts"]
    folder, end = TrialFolder("receiver"), receiving_end(order)
    record = opening_record()
    crash_log = folder.logs / "monitor-error.log"
    watcher = detach("receiver", "watcher", lambda: end.WATCHER(folder, order, launcher).run(), crash_log)
    wait_until(lambda: registered("receiver", "engine") or not watcher.is_alive(), timeouts["start_s"], interval=0.002)
    if crash_log.exists() or not registered("receiver", "engine"):
        raise HostError(f"Suricata could not be launched: {''.join(crash_log.read_text().splitlines()[-1:])}")
    (process,) = registered("receiver", "engine")

    trouble = wait_while_working(process, lambda: folder.has("engine-ready"), timeouts["start_s"], timeouts)
    record["start_s"] = time.monotonic() - record["launched"]
    if not trouble:
        try:
            record.update(_read_back(order, process, watcher))
            if engine["is_filtered"] and engine["interfaces"]:
                start_counting(order, process)
            end.open(order["traffic"], lifetime_s(order))
        except (HostError, OSError):
            if not process.has_ended_within(0.5):
                raise
            trouble = "died"
    return {**record, "trouble": trouble, "counters": read_counters(engine["interfaces"])}


def _read_back(order: Order, process: Process, watcher: Process) -> Record:
    engine, folder = order["engine"], TrialFolder("receiver")
    _settle(engine, process.pid)
    console = (folder.logs / "console.log").read_text(errors="replace")
    threads = readback.threads(engine, process.pid)
    record: Record = {
        "mismatches": readback.differences(threads) + readback.mismatches(engine, process.pid, console),
        "ring_packets": readback.ring_packets(process.pid),
        "threads": [sum(counts) for counts in zip(*threads.values())],
        "ran": fingerprint(engine, process.pid),
    }
    wait_until(lambda: folder.has("engine-armed") or not watcher.is_alive(), order["timeouts"]["start_s"])
    binary = readback.differences({"Suricata's checksum": (engine["sha256"], record["ran"]["binary"])})
    return {**record, "mismatches": [*record["mismatches"], *binary, *folder.read("engine-armed")["mismatches"]]}


def _settle(engine: EngineOrder, pid: int) -> None:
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


def stop(order: Order, start: Record) -> Record:
    """Stop the engine. `start` is the record that the function `start` returned."""
    engine, timeouts = order["engine"], order["timeouts"]
    (process,), (watcher,) = registered("receiver", "engine"), registered("receiver", "watcher")
    record: Record = {"mismatches": []}
    if not start["trouble"] and not start["mismatches"]:
        record["drain_trouble"] = receiving_end(order).drain(process)
        if not record["drain_trouble"]:
            record.update(final_readings(engine, process.pid))
    if not start["trouble"] and not record.get("drain_trouble"):
        began = time.monotonic()
        process.send(signal.SIGTERM)
        # An engine that reads a file may still be paused.
        process.send(signal.SIGCONT)
        record["trouble"] = wait_while_working(process, lambda: not process.is_alive(), timeouts["stop_s"], timeouts)
        record["stop_s"] = time.monotonic() - began
    process.kill()
    # A profiler may still be working up its data.
    watcher.has_ended_within(timeouts["stall_s"] if engine["profile"] == "none" else timeouts["start_s"])
    return record


def final_readings(engine: EngineOrder, pid: int) -> Record:
    """The filters' counters go with the engine, so they are read before it stops."""
    counters = read_counters(engine["interfaces"])
    if engine["cpu_redirect"]:
        counters["xdp/redirect"] = xdp.redirect_losses(pid)
    bypassing = xdp.BYPASSING & set(engine["programs"])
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
