"""What limits a host can enforce, and those that bind a process."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path

from ..cpu_lists import format_cpu_list
from ..order import EngineOrder
from ..settings import system

CGROUPS = "/sys/fs/cgroup"


def controllers() -> list[str]:
    """The host's cgroup controllers, under version 2 or version 1."""
    unified = (system.read(system.path(CGROUPS, "cgroup.controllers")) or "").split()
    return [name for name in ("memory", "cpuset") if name in unified or system.path(CGROUPS, name, "tasks").exists()]


def has_own_swappiness() -> bool:
    """Under version 1, each cgroup has a swappiness that the sysctl does not reach."""
    return system.path(CGROUPS, "memory/memory.swappiness").exists()


def mismatches(engine: EngineOrder, pid: int) -> list[str]:
    found = []
    if engine["memory_mib"] and (limit := _memory_limit(pid)) != str(engine["memory_mib"] << 20):
        found.append(f"memory limit: wanted {engine['memory_mib'] << 20} bytes, found {limit}")
    if engine["cpus"]:
        allowed: set[int] = set()
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(ProcessLookupError):
                allowed |= os.sched_getaffinity(int(thread.name))
        # Pinned threads may leave some of the CPUs unused.
        if not (allowed <= set(engine["cpus"]) if engine["pins"] else allowed == set(engine["cpus"])):
            found.append(f"CPUs: wanted {format_cpu_list(engine['cpus'])}, found {format_cpu_list(allowed)}")
    return found


def oom_kills() -> int:
    """How many processes the kernel killed for lack of memory. Docker's own flag misses some."""
    return int(re.findall(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE)[0])


def _memory_limit(pid: int) -> str | None:
    groups = dict(line.split(":", 2)[1:] for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines())
    if "memory" in groups:
        return system.read(system.path(CGROUPS, "memory", groups["memory"], "memory.limit_in_bytes"))
    return system.read(system.path(CGROUPS, groups.get("", ""), "memory.max"))
