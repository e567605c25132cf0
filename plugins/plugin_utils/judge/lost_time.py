"""The time that a trial's packet threads and replays lost to anything outside the trial."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ....analysis.suribench.profile_file import PACKET_THREADS
from .resources import Sample, Window, packet_threads, read_samples

# What a quiet machine takes in each second, and what the kernel's counts of steal are out by.
BACKGROUND_S = 0.02
# Processes that no census saw show only in the cores' ticks. Those fall in step with paced traffic, so that on a
# quiet machine they are out by this many cores, and by a share of all.
TICK_ERROR_CORES, TICK_ERROR_SHARE = 0.35, 0.01
# Columns of a core's ticks: user, nice and system; and steal.
TASKS, STEAL = (0, 1, 2), 7
# A program with a smaller share of the other work is not worth naming.
NAMED_SHARE = 0.1
DISK = "disk"


class Spell(NamedTuple):
    """Seconds of something, spread evenly from one moment to another."""

    began: float
    ended: float
    seconds: float
    name: str

    def within(self, began: float, ended: float) -> float:
        overlap = min(ended, self.ended) - max(began, self.began)
        return self.seconds * overlap / (self.ended - self.began) if overlap > 0 else 0


class _Spells:
    def __init__(self, spells: Iterable[Spell]) -> None:
        self._spells = sorted(spells)
        self._longest = max((spell.ended - spell.began for spell in self._spells), default=0)

    def by_name(self, began: float, ended: float) -> dict[str, float]:
        seconds: dict[str, float] = defaultdict(float)
        first, last = (bisect_left(self._spells, (moment,)) for moment in (began - self._longest, ended))
        for spell in self._spells[first:last]:
            if began < spell.ended:
                seconds[spell.name] += spell.within(began, ended)
        return seconds


@dataclass
class LostTime:
    """Time lost on one host. `causes` has seconds by "work", "steal", "host" (paused) and "engine" (paused alone)."""

    side: str
    window_s: float
    seconds: float = 0
    causes: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    # The CPU seconds of all other work, whether or not it was in the way, and those of each "PID NAME" that was seen.
    others_s: float = 0
    culprits: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def cause(self) -> str:
        return _largest_first(self.causes)[0]

    @property
    def culprit_names(self) -> list[str]:
        """Such as "make (process 5)" or "cc1 (4 processes)", the busiest first."""
        seconds: dict[str, float] = defaultdict(float)
        pids: dict[str, list[str]] = defaultdict(list)
        for culprit, used in self.culprits.items():
            pid, __, name = culprit.partition(" ")
            seconds[name] += used
            pids[name].append(pid)
        return [
            f"{name} (process {pids[name][0]})" if len(pids[name]) == 1 else f"{name} ({len(pids[name])} processes)"
            for name in _largest_first(seconds)
            if seconds[name] > NAMED_SHARE * self.others_s
        ]


class _Watched(NamedTuple):
    side: str
    samples: list[Sample]
    window: Window
    stalls: list[Spell]


def lost_times(folder: Path, receiver: Window | None, shared_kernel: bool) -> list[LostTime]:
    """The time lost on each host, the receiver's first if there is one."""
    hosts = []
    for log in sorted(folder.glob("*-monitor.jsonl")):
        name, samples = log.name.partition("-")[0], read_samples(log)
        window = receiver if name == "receiver" else Window(samples) if name.startswith("sender") else None
        if window and len(window.samples) > 1:
            hosts.append(_Watched(name.rstrip("0123456789"), samples, window, read_stalls(folder, name)))
    watched = [read_samples(log) for log in sorted(folder.glob("controller-*.jsonl"))]
    return [_lost_time(host, hosts if shared_kernel else [host], watched) for host in hosts]


def read_stalls(folder: Path, host: str) -> list[Spell]:
    """A wait for the disk is the sensor's own cost, and no stall."""
    return [spell for spell in _pulse_log(folder, host) if spell.name != DISK]


def disk_wait_percent(folder: Path, window: Window) -> float:
    """The mean of the packet threads."""
    waits = (spell for spell in _pulse_log(folder, "receiver") if spell.name == DISK)
    seconds = sum(wait.within(window.began, window.began + window.seconds) for wait in waits)
    return round(min(100, 100 * seconds / window.seconds), 1)


def _pulse_log(folder: Path, host: str) -> list[Spell]:
    stalls = read_samples(folder / f"{host}-stalls.jsonl")
    return [Spell(stall["began"], stall["ended"], stall["ended"] - stall["began"], stall["of"]) for stall in stalls]


def _lost_time(host: _Watched, on_kernel: Sequence[_Watched], watched: Sequence[list[Sample]]) -> LostTime:
    inits = {member.samples[0]["init"] for member in on_kernel}
    # A controller that is itself one of the hosts would take the trial's own processes for outsiders.
    censuses = [*(member.samples for member in on_kernel), *(log for log in watched if log[0]["init"] not in inits)]
    outsiders = _Spells(spell for log in censuses for spell in _outsiders(log, inits - {log[0]["init"]}))
    own = _Spells(
        Spell(before["t"], after["t"], after["own_cpu_s"] - before["own_cpu_s"], "")
        for member in on_kernel
        for before, after in pairwise(member.samples)
    )
    stalls = _Spells(host.stalls)
    lost, samples, is_over = LostTime(host.side, host.window.seconds), host.window.samples, False
    for index, (before, after) in enumerate(pairwise(samples)):
        span = before["t"], after["t"]
        seconds, is_over = span[1] - span[0], is_over or before["mark"] == "ending"
        seen = outsiders.by_name(*span)
        others = max(sum(seen.values()), _in_ticks(before, after) - sum(own.by_name(*span).values()))
        # Once the traffic has ended, the sweep's next tasks begin, one at a time.
        others = max(0, others - seconds * is_over)
        # A wait is booked when it ends, which may be after the next sample.
        waited = max(_longest_wait(before, later) for later in samples[index + 1 : index + 3])
        # These overlap: steal, and a pause of the whole host, also stop the engine.
        stopped = {**stalls.by_name(*span), "steal": _steal(before, after)}
        causes = {"work": min(waited, others), **{cause: stopped[cause] for cause in _largest_first(stopped)[:1]}}
        background = BACKGROUND_S * max(seconds, 1)
        # A pause is measured exactly, so any counts.
        if sum(causes.values()) > background or len(stopped) > 1:
            lost.seconds += min(sum(causes.values()), seconds)
            _add(lost.causes, causes)
        if others > background:
            lost.others_s += others - background
            _add(lost.culprits, seen)
    return lost


def _add(totals: dict[str, float], seconds: dict[str, float]) -> None:
    for name, amount in seconds.items():
        totals[name] += amount


def _largest_first(seconds: dict[str, float]) -> list[str]:
    return sorted(seconds, key=seconds.__getitem__, reverse=True)


def _outsiders(samples: list[Sample], other_hosts: set[str]) -> Iterator[Spell]:
    """Other processes' work. Processes of the trial's other hosts are left to those hosts' own census."""
    for before, after in pairwise(samples):
        earlier = {process["pid"]: process["cpu_s"] for process in before["outsiders"]}
        for process in after["outsiders"]:
            used = process["cpu_s"] - earlier.get(process["pid"], 0)
            if used > 0 and other_hosts.isdisjoint(process["lineage"]):
                yield Spell(before["t"], after["t"], used, f"{process['pid']} {process['name']}")


def _in_ticks(before: Sample, after: Sample) -> float:
    """A lower bound on the CPU time that all processes used, from the cores' tick counters."""
    cores = list(zip(before["cores"], after["cores"], strict=False))
    ticks = sum(last[column] - first[column] for first, last in cores for column in TASKS)
    error = (TICK_ERROR_CORES + TICK_ERROR_SHARE * len(cores)) * (after["t"] - before["t"])
    return ticks / after["ticks_per_s"] - error


def _steal(before: Sample, after: Sample) -> float:
    cores = zip(before["cores"], after["cores"], strict=False)
    return max(last[STEAL] - first[STEAL] for first, last in cores) / after["ticks_per_s"]


def _longest_wait(before: Sample, after: Sample) -> float:
    """The longest that a packet thread waited for a CPU. All threads of iperf or of QEMU count as such."""
    first, last = (
        packet_threads(sample, (*PACKET_THREADS, "tcpreplay")) or packet_threads(sample, "")
        for sample in (before, after)
    )
    return max((last[number]["waited_s"] - first[number]["waited_s"] for number in first.keys() & last), default=0)
