"""Which XDP and eBPF filters are in force, and what they took out.

Read all of it while the engine runs: its maps go with it.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from .. import bpf
from ..errors import HostError
from ..settings import system

# The programs in the files that suricata_build supplies, by their keys in `ebpf_files`.
PROGRAMS = {"xdp_filter": "suribench_xdp", "bypass_filter": "suribench_sock", "lb": "suribench_lb"}
BYPASSING = {"xdp_filter", "bypass_filter"}

# By the kernel's number: Suricata's name for the mode, and iproute2's.
_MODES = {1: ("driver", "xdpdrv"), 2: ("soft", "xdpgeneric"), 3: ("hw", "xdpoffload")}
# The kernel tells of frames lost in CPU redirect only through these events: a full queue, and no memory.
_REDIRECT_EVENTS = ("xdp_cpumap_enqueue", "xdp_cpumap_kthread")
_TRACING = Path("/sys/kernel/tracing/instances/suribench")


def attached(interface: str) -> dict[str, Any] | None:
    """The interface's XDP program: its `mode` (soft, driver, hw) and `id`."""
    return next(({"mode": _MODES[mode][0], "id": program_id} for mode, program_id in _attachments(interface)), None)


def detach(interface: str) -> bool:
    """Remove our program, which outlives a killed engine. Says whether there was one."""
    attachments = _attachments(interface)
    for mode, program_id in attachments:
        name = bpf.program_name(program_id)
        if name != PROGRAMS["xdp_filter"]:
            raise HostError(
                f"{interface} has the XDP program {name or program_id}, which is not suribench's and may drop packets. "
                f"Stop what attached it, or run `ip link set dev {interface} {_MODES[mode][1]} off`."
            )
        system.run("ip", "link", "set", "dev", interface, _MODES[mode][1], "off")
    return bool(attachments)


def loaded(engine_pid: int) -> list[str]:
    """Which of `PROGRAMS` the engine has loaded. It runs on without one that failed."""
    names = bpf.programs_of(engine_pid)
    return [key for key, name in PROGRAMS.items() if name in names]


def bypassed(engine_pid: int) -> dict[str, int]:
    """The `packets` and `bytes` that XDP and the socket filter have bypassed, on all of the engine's interfaces."""
    totals = _maps(engine_pid, "bypassed_total")
    if not totals:
        raise HostError(f"Process {engine_pid} holds no bypass filter of suribench's: it ended, or did not load one.")
    counts = [count for total in totals for count in bpf.element(total, 0, "=QQ")]
    return {"packets": sum(packets for packets, __ in counts), "bytes": sum(size for __, size in counts)}


def redirect_cpus(engine_pid: int) -> list[int]:
    """The CPUs that XDP redirects to. The engine runs on without one that it could not add."""
    cpus = set()
    for count, available in zip(_maps(engine_pid, "cpus_count"), _maps(engine_pid, "cpus_available")):
        for index in range(bpf.element(count, 0, "=I")[0][0]):
            cpus.add(bpf.element(available, index, "=I")[0][0])
    return sorted(cpus)


def watch_redirects() -> None:
    """Start counting the frames that CPU redirect loses. Call it before traffic."""
    try:
        unwatch_redirects()
        _TRACING.mkdir()
        (_TRACING / "buffer_size_kb").write_text("4")
        for event in _REDIRECT_EVENTS:
            (_TRACING / "events/xdp" / event / "trigger").write_text("hist:keys=map_id:vals=drops if drops > 0")
    except OSError as error:
        raise HostError(
            f"Cannot count the packets that CPU redirect loses ({error}). "
            "That needs tracefs on /sys/kernel/tracing, and a kernel with CONFIG_HIST_TRIGGERS."
        ) from error


def redirect_losses(engine_pid: int) -> int:
    """The frames lost on their way to the engine's CPUs since `watch_redirects`."""
    map_ids = [cpu_map.id for cpu_map in _maps(engine_pid, "cpu_map")]
    if not map_ids:
        raise HostError(f"Process {engine_pid} holds no CPU map: it ended, or did not load the XDP filter.")
    return sum(drops_in((_TRACING / "events/xdp" / event / "hist").read_text(), map_ids) for event in _REDIRECT_EVENTS)


def unwatch_redirects() -> None:
    if _TRACING.exists():
        _TRACING.rmdir()


def drops_in(histogram: str, map_ids: list[int]) -> int:
    rows = re.findall(r"\{ map_id: +(\d+) \} hitcount: +\d+ +drops: +(\d+)", histogram)
    return sum(int(drops) for map_id, drops in rows if int(map_id) in map_ids)


def _maps(pid: int, name: str) -> list[bpf.Map]:
    return [held for held in bpf.maps_of(pid) if held.name == name]


def _attachments(interface: str) -> list[tuple[int, int]]:
    """The mode and id of each program: an offloaded one may have another beside it."""
    link = system.ip("-details", "link", "show", "dev", interface)[0]
    return [(entry["mode"], entry["prog"]["id"]) for entry in link.get("xdp", {}).get("attached", [])]
