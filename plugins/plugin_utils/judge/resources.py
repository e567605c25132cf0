"""CPU and memory from the monitors' samples."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

from ....analysis.suribench.profile_file import PACKET_THREADS
from ....analysis.suribench.record import Series, Thread, Trial
from ....analysis.suribench.thread_names import distinct_name, is_known_as

Sample = dict[str, Any]

# Columns of a core's ticks: idle, iowait and steal; and softirq.
NOT_WORKING, SOFTIRQ = (3, 4, 7), (6,)
# Ticks are too coarse to give a rate over a shorter time than this.
SHORTEST_STEP_S = 0.25
# Fewer steps than this say nothing of a rate's steadiness.
FEWEST_STEPS = 3


def read_samples(path: Path) -> list[Sample]:
    """A monitor that was killed leaves half a line at the end."""
    import orjson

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
        watched = "processes" if window[0]["processes"] else "runtime"
        return cls(window) if all(sample.get(watched) for sample in window) else None

    @property
    def began(self) -> float:
        return self.samples[0]["t"]

    @property
    def seconds(self) -> float:
        return self.samples[-1]["t"] - self.began

    def on_clock(self, first: list[float], last: list[float]) -> Window:
        """This window on another host's clock. Each argument is one moment, as both clocks show it."""
        pace = (last[1] - first[1]) / (last[0] - first[0])
        return Window([{**sample, "t": first[1] + (sample["t"] - first[0]) * pace} for sample in self.samples])

    def percent(self, cpu_seconds: Callable[[Sample], float]) -> float:
        return round(100 * (cpu_seconds(self.samples[-1]) - cpu_seconds(self.samples[0])) / self.seconds, 2)

    def had_saturated_thread(self) -> bool:
        """A packet thread that worked from one sample to the next without ever sleeping had a queue all that time."""
        for before, after in pairwise(self.samples):
            earlier = packet_threads(before)
            for number, thread in packet_threads(after).items():
                never_slept = number in earlier and thread["sleeps"] == earlier[number]["sleeps"]
                if (
                    never_slept
                    and thread["ticks"] > earlier[number]["ticks"]
                    and after["t"] - before["t"] > SHORTEST_STEP_S
                ):
                    return True
        return False


def add_receiver(trial: Trial, host: Window, guest: Window | None, shared_kernel: bool) -> None:
    """`guest` is on the host's clock. Every series counts from the first packet at the receiver."""
    engine = guest or host
    _add_engine(trial, engine, host.began)
    _add_threads(trial, engine)
    _add_busiest(trial, engine, host.began)
    _add_runtime(trial, host, holds_engine=guest is not None)
    trial.measures.update(
        swapped_pages=sum(_swapped(window) for window in (host, guest) if window),
        monitor_cpu_percent=host.percent(lambda sample: sample["monitor_cpu_s"]),
    )
    if not shared_kernel:
        _add_machine(trial, "host", host, host.began)
        softirq = _rates(host.samples, host.began, lambda sample: _core_seconds(sample, SOFTIRQ))
        trial.series["host_softirq_percent"] = softirq
    if guest or not shared_kernel:
        trial.measures["softirq_percent"] = _busiest_softirq(engine)
    if guest:
        _add_machine(trial, "guest", guest, host.began)


def add_steadiness(trial: Trial, host: Window, traffic_s: float) -> None:
    """The packets that crossed the cable, in both directions, from sample to sample."""
    during = [sample for sample in host.samples if sample["t"] - host.began <= traffic_s]
    rates = _rates(during, host.began, lambda sample: _cable_packets(sample) / 100)
    trial.series["cable_pps"] = rates
    if len(rates.values) >= FEWEST_STEPS and (mean := statistics.fmean(rates.values)):
        trial.measures["pps_variation_percent"] = round(100 * statistics.stdev(rates.values) / mean, 2)


def _add_engine(trial: Trial, window: Window, began: float) -> None:
    trial.measures.update(
        cpu_percent=window.percent(_process_cpu),
        memory_mib=round(max(_total(sample, "peak_kib") for sample in window.samples) / 1024, 1),
    )
    trial.series["cpu_percent"] = _rates(window.samples, began, _process_cpu)
    trial.series["memory_mib"] = _levels(window.samples, began, _process_memory)


def _add_runtime(trial: Trial, host: Window, holds_engine: bool) -> None:
    # A helper that ends would take its CPU time out of the sum.
    lasting = set.intersection(*({process["pid"] for process in s.get("runtime", [])} for s in host.samples))
    runtime = Window(
        [{**s, "processes": [p for p in s.get("runtime", []) if p["pid"] in lasting]} for s in host.samples]
    )
    figures = {
        "cpu_percent": runtime.percent(_process_cpu),
        "memory_mib": round(max(map(_process_memory, runtime.samples)), 1),
    }
    for name, figure in figures.items():
        trial.measures[f"runtime_{name}"] = figure
        trial.measures[f"setup_{name}"] = round(figure + (0 if holds_engine else trial.measures[name] or 0), 2)
    if lasting:
        trial.series["runtime_cpu_percent"] = _rates(runtime.samples, host.began, _process_cpu)
        trial.series["runtime_memory_mib"] = _levels(runtime.samples, host.began, _process_memory)


def _add_machine(trial: Trial, name: str, window: Window, began: float) -> None:
    trial.measures[f"{name}_cpu_percent"] = max(0, window.percent(_host_cpu))
    trial.measures[f"{name}_memory_mib"] = round(max(map(_host_memory, window.samples)), 1)
    trial.series[f"{name}_cpu_percent"] = _rates(window.samples, began, _host_cpu)
    trial.series[f"{name}_memory_mib"] = _levels(window.samples, began, _host_memory)


def _busiest_softirq(window: Window) -> float:
    first, last = window.samples[0], window.samples[-1]
    ticks = max(
        after[SOFTIRQ[0]] - before[SOFTIRQ[0]] for before, after in zip(first["cores"], last["cores"], strict=False)
    )
    return round(100 * ticks / last["ticks_per_s"] / window.seconds, 1)


def _swapped(window: Window) -> int:
    first, last = window.samples[0]["paging"], window.samples[-1]["paging"]
    return sum(last.get(way, 0) - first.get(way, 0) for way in ("pswpin", "pswpout"))


def _cable_packets(sample: Sample) -> float:
    return sum(nic["rx_packets"] + nic["tx_packets"] for nic in sample["nics"].values())


def _add_threads(trial: Trial, window: Window) -> None:
    first, last = window.samples[0], window.samples[-1]
    # Names may repeat, but the log and the kernel both list threads in the order of their start.
    unpaired = list(trial.threads)
    earlier = packet_threads(first)
    for number, monitored in packet_threads(last).items():
        if thread := next((logged for logged in unpaired if is_known_as(logged.name, monitored["name"])), None):
            unpaired.remove(thread)
        else:
            thread = Thread(distinct_name(monitored["name"], [known.name for known in trial.threads]))
            trial.threads.append(thread)
        ticks = monitored["ticks"] - earlier.get(number, {"ticks": 0})["ticks"]
        thread.cpu_percent = round(100 * ticks / last["ticks_per_s"] / window.seconds, 1)
        thread.busy_percent = round(min(100, 100 * _busy_s(first, last).get(number, 0) / window.seconds), 1)


def _add_busiest(trial: Trial, window: Window, began: float) -> None:
    """Which thread is the busiest may change from sample to sample, as large flows come and go."""
    seconds = accumulate((max(_busy_s(*step).values(), default=0) for step in pairwise(window.samples)), initial=0)
    totals = Window([{"t": s["t"], "busy_s": busy} for s, busy in zip(window.samples, seconds, strict=True)])
    trial.measures["busiest_percent"] = min(100, totals.percent(itemgetter("busy_s")))
    trial.series["busiest_percent"] = _rates(totals.samples, began, itemgetter("busy_s"))


def _busy_s(before: Sample, after: Sample) -> dict[str, float]:
    """The time in which each packet thread ran, or waited for a CPU."""
    earlier = packet_threads(before)
    return {
        number: (thread["ticks"] - earlier[number]["ticks"]) / after["ticks_per_s"]
        + thread["waited_s"]
        - earlier[number]["waited_s"]
        for number, thread in packet_threads(after).items()
        if number in earlier
    }


def add_sender(trial: Trial, samples: list[Sample], began: float) -> None:
    running = [sample for sample in samples if sample["processes"]]
    if running:
        trial.series["sender_cpu_percent"] = _rates(running, began, lambda sample: sample["own_cpu_s"])
        trial.series["sender_memory_mib"] = _levels(running, began, _process_memory)


def packet_threads(sample: Sample, names: str | tuple[str, ...] = PACKET_THREADS) -> dict[str, dict[str, Any]]:
    threads = (item for process in sample["processes"] for item in process["threads"].items())
    return {number: thread for number, thread in threads if thread["name"].startswith(names)}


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
        [round(after["t"] - began, 3) for __, after in steps],
        [round(100 * max(0, cpu_seconds(b) - cpu_seconds(a)) / (b["t"] - a["t"]), 1) for a, b in steps],
    )
