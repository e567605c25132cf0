"""Which processes have used a kernel's CPUs, apart from a trial's own."""

from __future__ import annotations

import contextlib
import os
import resource
import time
from dataclasses import dataclass
from typing import Any, Collection

from .processes import Process, cpu_seconds, stat_fields

KERNEL_THREAD = 0x00200000
# These kernel threads work for the trial: they carry its packets, write its logs, and swap for it.
KERNEL_HELPERS = (
    *("ksoftirqd", "irq/", "napi/", "backlog_napi", "cpumap", "vhost", "rcu", "migration"),
    *("kworker", "jbd2", "xfs", "btrfs", "kswapd"),
)
# An outside process is listed once it has used this much CPU, and stays listed this long after its end.
NOTEWORTHY_S, REMEMBERED_S = 0.005, 2


@dataclass
class Usage:
    name: str
    parent: int
    born: str
    is_own: bool
    first_s: float
    last_s: float = 0
    # Start times of the process and its ancestors. Unlike ids, they are the same inside and outside a container.
    lineage: tuple[str, ...] = ()


class Census:
    def __init__(self) -> None:
        self._alive: dict[int, Usage] = {}
        self._ended: list[tuple[float, int, Usage]] = []
        self._ended_own_s = 0.0
        self._init = Process.of(1).born

    def read(self, families: Collection[int], others: Collection[int]) -> dict[str, Any]:
        """CPU seconds so far. The trial's own are the caller and `families`, with their descendants, and `others`."""
        used, now = {}, time.monotonic()
        for name in os.listdir("/proc"):  # noqa: PTH208
            if name.isdigit():
                with contextlib.suppress(OSError):
                    used[int(name)] = cpu_seconds(int(name))
        for pid in self._alive.keys() - used.keys():
            # What a child of ours has used is in our own resource usage, to its last moment.
            if (usage := self._alive.pop(pid)).is_own:
                self._ended_own_s += usage.last_s * (usage.parent != os.getpid())
            else:
                self._ended.append((now, pid, usage))
        self._ended = [entry for entry in self._ended if now - entry[0] < REMEMBERED_S]
        self._admit({pid: used[pid] for pid in used.keys() - self._alive.keys()})
        roots = {os.getpid(), *families}
        for pid, usage in self._alive.items():
            has_run, usage.last_s = used[pid] > usage.last_s, used[pid]
            if has_run and not usage.is_own:
                line = self._line(pid)
                usage.is_own = pid in others or not roots.isdisjoint(line)
                usage.lineage = tuple(self._alive[member].born for member in line)

        usages = [*self._alive.items(), *(entry[1:] for entry in self._ended)]
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        ended_s = children.ru_utime + children.ru_stime + self._ended_own_s
        return {
            "init": self._init,
            "own_cpu_s": ended_s + sum(t.last_s for __, t in usages if t.is_own),
            "outsiders": [
                {"pid": pid, "name": t.name, "cpu_s": round(t.last_s - t.first_s, 4), "lineage": t.lineage}
                for pid, t in usages
                if not t.is_own and t.last_s - t.first_s > NOTEWORTHY_S
            ],
        }

    def _admit(self, newcomers: dict[int, float]) -> None:
        is_first = not self._alive
        for pid, seconds in newcomers.items():
            with contextlib.suppress(OSError, IndexError):
                fields = stat_fields(f"/proc/{pid}/stat")
                helps = bool(int(fields[7]) & KERNEL_THREAD) and fields[0].startswith(KERNEL_HELPERS)
                self._alive[pid] = Usage(fields[0], int(fields[2]), fields[20], helps, seconds if is_first else 0)

    def _line(self, pid: int) -> list[int]:
        """A process and its ancestors."""
        line: list[int] = []
        while pid in self._alive and pid not in line:
            line.append(pid)
            pid = self._alive[pid].parent
        return line
