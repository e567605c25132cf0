"""Which of a sender's CPUs the replays get."""

from __future__ import annotations

import os

from ..cpu_lists import parse_cpu_list
from ..settings import system


def replay_cpus(interface: str, allowed: set[int] | None = None) -> list[int]:
    """The best first: whole cores on the NIC's NUMA node, then whole cores elsewhere, then their second threads."""
    cpus = sorted(allowed or os.sched_getaffinity(0))
    near = parse_cpu_list(system.read(system.path("/sys/class/net", interface, "device/local_cpulist")) or "")

    def is_second_thread(cpu: int) -> bool:
        siblings = system.read(system.path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"))
        return any(sibling < cpu and sibling in cpus for sibling in parse_cpu_list(siblings or ""))

    # The first CPU is left to the rest of the system.
    return sorted(cpus[1:] or cpus, key=lambda cpu: (is_second_thread(cpu), cpu not in near, -cpu))
