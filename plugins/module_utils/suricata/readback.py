"""Compare a running engine with what its cell asks for."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from typing import Any, Iterator, Mapping

from ..host_tuning import drift
from ..kernel.grub import ours_and_theirs
from ..order import EngineOrder
from ..settings import system
from ..trial import limits
from . import process as suricata
from . import xdp

COMPLAINT = re.compile(
    r"(warning|error).*(invalid|default|must be|only|resetting|ignor|obsolete|not support|fall.*back)"
)
RING = re.compile(r"\b(ver|frm_nr|blk_size):(\d+)")
DEVICE = re.compile(r" \S*:(\S+) ")
# For a filter of the user's own, whose program we do not know by name.
FILTER_FAILED = re.compile(r"(Warning|Error).*(unable to|failed to|error when|can't).*(XDP|eBPF)", re.IGNORECASE)


def threads(engine: EngineOrder, pid: int) -> dict[str, tuple[int, int]]:
    """How many threads of each kind were asked for, and how many have started."""
    names = [fields[0] for fields in suricata.packet_threads(pid).values()]
    capture = sum(bool(suricata.CAPTURE_THREAD.match(name)) for name in names)
    readers = engine["capture_threads"] * max(1, len(engine["interfaces"]))
    autofp = engine["runmode"] == "autofp"
    return {
        "separate capture threads": (readers if autofp else 0, capture),
        "worker threads": (engine["worker_threads"] or readers, len(names) - capture),
    }


def mismatches(engine: EngineOrder, pid: int, console: str) -> list[str]:
    """One sentence for each thing that is not in force. Call it on the kernel that runs the engine."""
    version, loaded = suricata.VERSION.search(console), suricata.RULES_LOADED.search(console)
    sockets = _sockets(pid)
    devices = sorted((engine["macvtaps"] or engine["interfaces"]) * engine["capture_threads"])
    checks = {
        "Suricata version": (engine["version"], version and version[1]),
        "rules loaded": (engine["rules_loaded"], int(loaded[1]) if loaded else 0),
        "capture sockets": (devices, sorted(device for entry in sockets for device in DEVICE.findall(entry)[:1])),
    }
    for name in engine["interfaces"]:
        checks[f"{name} XDP mode"] = (engine["xdp"], (xdp.attached(name) or {"mode": "none"})["mode"])
    if engine["programs"]:
        checks["eBPF programs"] = (sorted(engine["programs"]), sorted(xdp.loaded(pid)))
    if engine["cpu_redirect"]:
        checks["XDP redirect CPUs"] = (sorted(set().union(*engine["cpu_redirect"].values())), xdp.redirect_cpus(pid))
    for thread, cpu in suricata.wanted_pins(engine, pid).items():
        checks[f"CPUs of thread {thread}"] = ([cpu], sorted(os.sched_getaffinity(thread)))
    found = differences(checks)
    found += [line.strip() for line in console.splitlines() if FILTER_FAILED.search(line)][:1]
    return [
        *found,
        *host_mismatches(engine),
        *limits.mismatches(engine, pid),
        *_ring_mismatches(engine["settings"], _rings(pid)),
        *_ignored_settings(engine["settings"], console),
    ]


def ring_packets(pid: int) -> int | None:
    """How many full-sized frames each capture thread's ring holds."""
    return next((ring.get("frm_nr") for ring in _rings(pid)), None)


def differences(checks: Mapping[str, tuple[Any, Any]]) -> list[str]:
    return [f"{what}: wanted {want}, found {got}" for what, (want, got) in checks.items() if want != got]


def boot_mismatches(engine: EngineOrder) -> list[str]:
    booted = ours_and_theirs(system.path("/proc/cmdline").read_text())[0]
    return differences({"added kernel arguments": (engine["kernel_args"], booted)})


def host_mismatches(engine: EngineOrder) -> list[str]:
    return [f"{row['setting']}: wanted {row['wanted']}, found {row['actual']}" for row in drift(engine["host"])]


def _rings(pid: int) -> list[dict[str, int]]:
    return [{key: int(value) for key, value in RING.findall(entry)} for entry in _sockets(pid)]


@lru_cache(maxsize=None)
def _sockets(pid: int) -> list[str]:
    """The kernel's view of each packet socket of a process."""
    listing = system.run("ss", "--packet", "--extended", "--processes", "--all")
    return [entry for entry in re.split(r"\n(?=\S)", listing) if f"pid={pid}," in entry]


def _ring_mismatches(settings: Mapping[str, Any], rings: list[dict[str, int]]) -> Iterator[str]:
    for ring in rings[:1]:
        # The kernel numbers the versions from 0.
        v3 = "yes" if ring["ver"] == 2 else "no"
        if settings.get("af-packet.tpacket-v3", v3) != v3:
            yield f"af-packet.tpacket-v3: wanted {settings['af-packet.tpacket-v3']}, found {v3}"
        if ring.get("frm_nr", 0) < int(settings.get("af-packet.ring-size", 0)):
            yield f"af-packet.ring-size: wanted {settings['af-packet.ring-size']}, found {ring.get('frm_nr', 0)}"


def _ignored_settings(settings: Mapping[str, Any], console: str) -> Iterator[str]:
    """Suricata complains of a value that it cannot use, and runs on with another."""
    words = {_spaced(key.rpartition(".")[2]) for key in settings} - {"enabled", "default"}
    for line in console.splitlines():
        text = _spaced(line)
        if (
            COMPLAINT.search(text)
            and "signature" not in text
            and any(re.search(rf"\b{re.escape(word)}\b", text) for word in words)
        ):
            yield f"Suricata did not take a setting: {line.strip()}"


def _spaced(text: str) -> str:
    return re.sub(r"[-_]", " ", text.lower())
