"""CPU and memory from the monitors' samples."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import orjson

from ..record import Series, Thread, Trial

Sample = dict[str, Any]

# Columns of a core's ticks: idle, iowait and steal; and softirq.
NOT_WORKING, SOFTIRQ = (3, 4, 7), (6,)
# Ticks are too coarse for a rate over less.
SHORTEST_STEP_S = 0.25
PACKET_THREADS = ("W#", "RX#", "AFPacket", "RxAFP", "Detect")


def read_samples(path: Path) -> list[Sample]:
    """A monitor that was killed leaves half a line at the end."""
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [orjson.loads(line) for line in lines]


@dataclass
class Window:
    """The receiver's samples from the first packet until the engine had nothing left to do."""

    samples: list[Sample]

    @classmethod
    def find(cls, samples: list[Sample]) -> Window | None:
        marks = [sample["mark"] for sample in samples]
        if "traffic" not in marks or "drained" not in marks:
            return None
        window = samples[marks.index("traffic") : marks.index("drained") + 1]
        return cls(window) if all(sample["processes"] for sample in window) else None

    @property
    def began(self) -> float:
        return self.samples[0]["t"]

    @property
    def seconds(self) -> float:
        return self.samples[-1]["t"] - self.began

    def percent(self, cpu_seconds: Callable[[Sample], float]) -> float:
        return round(100 * (cpu_seconds(self.samples[-1]) - cpu_seconds(self.samples[0])) / self.seconds, 2)

    def had_saturated_thread(self) -> bool:
        """A packet thread that worked from one sample to the next without ever sleeping had a queue all that time."""
        for before, after in pairwise(self.samples):
            earlier = _packet_threads(before)
            for number, thread in _packet_threads(after).items():
                never_slept = number in earlier and thread["sleeps"] == earlier[number]["sleeps"]
                if (
                    never_slept
                    and thread["ticks"] > earlier[number]["ticks"]
                    and after["t"] - before["t"] > SHORTEST_STEP_S
                ):
                    return True
        return False


def add_receiver(trial: Trial, window: Window, shared_kernel: bool) -> None:
    samples, first, last = window.samples, window.samples[0], window.samples[-1]
    trial.measures.update(
        cpu_percent=window.percent(_process_cpu),
        memory_mib=round(max(_total(sample, "peak_kib") for sample in samples) / 1024, 1),
        swapped_pages=sum(last["paging"].get(way, 0) - first["paging"].get(way, 0) for way in ("pswpin", "pswpout")),
        monitor_cpu_percent=window.percent(lambda sample: sample["monitor_cpu_s"]),
    )
    trial.series["cpu_percent"] = _rates(samples, window.began, _process_cpu)
    trial.series["memory_mib"] = _levels(samples, window.began, _process_memory)
    if not shared_kernel:
        trial.measures["host_cpu_percent"] = max(0, window.percent(_host_cpu))
        trial.measures["host_memory_mib"] = round(max(map(_host_memory, samples)), 1)
        trial.series["host_cpu_percent"] = _rates(samples, window.began, _host_cpu)
        trial.series["host_softirq_percent"] = _rates(
            samples, window.began, lambda sample: _core_seconds(sample, SOFTIRQ)
        )
        trial.series["host_memory_mib"] = _levels(samples, window.began, _host_memory)

    counted = {thread.name: thread for thread in trial.threads}
    earlier = _packet_threads(first)
    for number, monitored in _packet_threads(last).items():
        if monitored["name"] not in counted:
            counted[monitored["name"]] = Thread(monitored["name"])
            trial.threads.append(counted[monitored["name"]])
        ticks = monitored["ticks"] - earlier.get(number, {"ticks": 0})["ticks"]
        counted[monitored["name"]].cpu_percent = round(100 * ticks / last["ticks_per_s"] / window.seconds, 1)


def add_sender(trial: Trial, samples: list[Sample], began: float) -> None:
    # A replay that has ended takes its CPU time out of the sum.
    replays = max((len(sample["processes"]) for sample in samples), default=0)
    running = [sample for sample in samples if replays and len(sample["processes"]) == replays]
    if running:
        trial.series["sender_cpu_percent"] = _rates(running, began, _process_cpu)
        trial.series["sender_memory_mib"] = _levels(running, began, _process_memory)


def _packet_threads(sample: Sample) -> dict[str, dict[str, Any]]:
    threads = (item for process in sample["processes"] for item in process["threads"].items())
    return {number: thread for number, thread in threads if thread["name"].startswith(PACKET_THREADS)}


def _total(sample: Sample, key: str) -> float:
    return sum(process[key] or 0 for process in sample["processes"])


def _process_cpu(sample: Sample) -> float:
    return _total(sample, "cpu_s")


def _process_memory(sample: Sample) -> float:
    return _total(sample, "rss_kib") / 1024


def _core_seconds(sample: Sample, columns: tuple[int, ...]) -> float:
    return sum(core[column] for core in sample["cores"] for column in columns) / sample["ticks_per_s"]


def _host_cpu(sample: Sample) -> float:
    """The kernel times idleness, but samples work at each tick and so misses the short bursts of a packet load."""
    return sample["t"] * len(sample["cores"]) - _core_seconds(sample, NOT_WORKING)


def _host_memory(sample: Sample) -> float:
    return (sample["memory_kib"]["MemTotal"] - sample["memory_kib"]["MemAvailable"]) / 1024


def _levels(samples: list[Sample], began: float, level: Callable[[Sample], float]) -> Series:
    return Series(
        [round(sample["t"] - began, 3) for sample in samples], [round(level(sample), 1) for sample in samples]
    )


def _rates(samples: list[Sample], began: float, cpu_seconds: Callable[[Sample], float]) -> Series:
    """Each value is the mean since the sample before."""
    steps = [(before, after) for before, after in pairwise(samples) if after["t"] - before["t"] >= SHORTEST_STEP_S]
    return Series(
        [round(after["t"] - began, 3) for _, after in steps],
        [round(100 * max(0, cpu_seconds(b) - cpu_seconds(a)) / (b["t"] - a["t"]), 1) for a, b in steps],
    )
