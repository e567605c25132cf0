"""The resource monitor: raw counters of a host and of a process tree, one JSON line per sample."""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from pathlib import Path
from typing import Any

from .census import Census
from .processes import cpu_seconds, registered, stat_fields

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
# The sweep's own tasks begin again once the traffic has ended. A sample this much earlier is still free of them.
ENDING_S = 0.05
NIC_COUNTERS = {"rx_bytes": 0, "rx_packets": 1, "rx_errors": 2, "rx_dropped": 3, "tx_bytes": 8, "tx_packets": 9}
MEMORY = re.compile(r"^(MemTotal|MemAvailable|SwapTotal|SwapFree):\s+(\d+)", re.MULTILINE)
PAGING = re.compile(r"^(pgpgin|pgpgout|pswpin|pswpout) (\d+)", re.MULTILINE)
STATUS = re.compile(r"^(VmRSS|VmHWM|voluntary_ctxt_switches):\s+(\d+)", re.MULTILINE)


class Monitor:
    """Samples fall on multiples of the interval on the monotonic clock, however long each takes."""

    def __init__(self, log: Path, interfaces: list[str], interval: float) -> None:
        self._log = log.open("w", buffering=1)
        self._folder, self._interfaces = log.parent, interfaces
        self._interval = interval
        self._due = time.monotonic()
        self._census = Census()
        # The processes of Docker or of libvirt and QEMU.
        self.runtime: list[int] = []

    def seconds_to_next(self) -> float:
        return max(0.0, self._due - time.monotonic())

    def sample_if_due(self, pids: list[int]) -> None:
        if not self.seconds_to_next():
            self.sample(pids)

    def sample(self, pids: list[int], mark: str | None = None) -> None:
        self.keep(self.read(pids), mark)

    def keep(self, sample: dict[str, Any], mark: str | None = None) -> None:
        self._log.write(json.dumps({"mark": mark, **sample}, separators=(",", ":")) + "\n")
        if mark == "traffic":
            self._due = sample["t"]
        self._due += self._interval * ((time.monotonic() - self._due) // self._interval + 1)

    def read(self, pids: list[int]) -> dict[str, Any]:
        disk = os.statvfs(self._folder)
        pulses = [process for pulse in registered("*", "pulse") for process in _alone(pulse.pid)]
        # The first three are set against each other, so they are read together.
        return {
            "t": time.monotonic(),
            # Per core, in ticks: user, nice, system, idle, iowait, irq, softirq, steal.
            "cores": [[int(tick) for tick in line.split()[1:9]] for line in _lines("/proc/stat")[1:] if "cpu" in line],
            **self._census.read([process.pid for process in registered("*")], self.runtime),
            "ticks_per_s": TICKS_PER_SECOND,
            "processes": [process for pid in pids for process in _tree(pid)],
            "runtime": [process for pid in self.runtime for process in _alone(pid)],
            "memory_kib": _numbers(MEMORY, "/proc/meminfo"),
            # Disk I/O in KiB, swapping in pages.
            "paging": _numbers(PAGING, "/proc/vmstat"),
            "nics": self._nics(),
            "disk_free_mib": disk.f_bfree * disk.f_frsize >> 20 if disk.f_blocks else None,
            "monitor_cpu_s": time.process_time() + sum(pulse["cpu_s"] for pulse in pulses),
        }

    def _nics(self) -> dict[str, dict[str, int]]:
        rows = (line.rpartition(":") for line in _lines("/proc/net/dev"))
        columns = {name.strip(): counters.split() for name, __, counters in rows}
        return {
            name: {counter: int(columns[name][column]) for counter, column in NIC_COUNTERS.items()}
            for name in self._interfaces
            if name in columns
        }


def _alone(pid: int) -> list[dict[str, Any]]:
    try:
        used, status = cpu_seconds(pid), _numbers(STATUS, f"/proc/{pid}/status")
    except OSError:
        return []
    return [{"pid": pid, "cpu_s": used, "rss_kib": status.get("VmRSS"), "peak_kib": status.get("VmHWM")}]


def _tree(pid: int) -> list[dict[str, Any]]:
    try:
        threads = os.listdir(f"/proc/{pid}/task")  # noqa: PTH208
        (process,) = _alone(pid)
    except (OSError, ValueError):
        return []
    process["threads"] = {}
    children: list[str] = []
    for thread in threads:
        folder = f"/proc/{pid}/task/{thread}"
        with contextlib.suppress(OSError):
            fields = stat_fields(f"{folder}/stat")
            process["threads"][thread] = {
                "name": fields[0],
                "ticks": int(fields[12]) + int(fields[13]),
                "core": int(fields[37]),
                "waited_s": int(_text(f"{folder}/schedstat").split()[1]) / 1e9,
                "sleeps": _numbers(STATUS, f"{folder}/status")["voluntary_ctxt_switches"],
            }
            children += _text(f"{folder}/children").split()
    return [process, *(descendant for child in children for descendant in _tree(int(child)))]


def _text(path: str) -> str:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a third of the cost of Path.read_text)
        return file.readall().decode(errors="replace")


def _lines(path: str) -> list[str]:
    return _text(path).splitlines()


def _numbers(pattern: re.Pattern[str], path: str) -> dict[str, int]:
    return {name: int(number) for name, number in pattern.findall(_text(path))}
