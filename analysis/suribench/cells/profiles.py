"""The profiles of each cell's valid trials, pooled."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from ..profile_file import FILE, PERF_ITSELF, packet_calls
from ..record import InputError, Trial
from ..store import read_versioned
from .cell import Cell

# What a thread can be doing, and its title.
STATES = {
    "running": "Running",
    "runnable": "Waiting for a CPU",
    "mutex": "Waiting for a mutex",
    "condition": "Waiting on a condition",
    "poll": "Waiting in poll",
    "sleep": "Sleeping on a timer",
    "other": "Other waits",
}


class Frame(NamedTuple):
    library: str
    # Empty for the code that has no symbol in its library.
    function: str

    def __str__(self) -> str:
        return self.function or ("[perf's own work]" if self == PERF_ITSELF else f"[unnamed in {self.library}]")


Stack = tuple[Frame, ...]


def _amounts() -> defaultdict[Any, float]:
    return defaultdict(float)


@dataclass
class CpuProfile:
    """Means over the trials, so that shares add up to 1. Only `samples` is a sum."""

    samples: int = 0
    clocks: set[str] = field(default_factory=set)
    # The share of all samples, by thread and stack. The outermost frame comes first.
    stacks: dict[tuple[str, Stack], float] = field(default_factory=_amounts)
    # Seconds, by thread and state.
    threads: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(_amounts))
    lock_seconds: dict[Stack, float] = field(default_factory=_amounts)
    lock_waits: dict[Stack, float] = field(default_factory=_amounts)

    def add(self, record: dict[str, Any], trials: int) -> None:
        frames = [Frame(frame["library"], frame["function"] or "") for frame in record["frames"]]
        self.samples += record["samples"]
        self.clocks.add(record["clock"])
        for stack in record["stacks"]:
            self.stacks[stack["thread"], tuple(frames[frame] for frame in stack["frames"])] += stack["share"] / trials
        for thread in record["threads"]:
            for state, seconds in thread["seconds"].items():
                self.threads[thread["name"]][state] += seconds / trials
        for lock in record["locks"]:
            site = tuple(frames[frame] for frame in lock["frames"])
            self.lock_seconds[site] += lock["seconds"] / trials
            self.lock_waits[site] += lock["waits"] / trials

    def own_shares(self) -> dict[Frame, float]:
        """Each function's share of the samples, without the functions that it called, largest first."""
        return _ranked((stack[-1], share) for (__, stack), share in self.stacks.items() if stack)

    def total_shares(self) -> dict[Frame, float]:
        """Each function's share of the samples, including the functions that it called."""
        return _ranked((frame, share) for (__, stack), share in self.stacks.items() for frame in dict.fromkeys(stack))

    def library_shares(self) -> dict[str, float]:
        return _ranked((frame.library, share) for frame, share in self.own_shares().items())


class Calls(NamedTuple):
    """Medians over the trials. A trial without the call counts as 0."""

    calls: float
    per_second: float
    # Of the packet threads only.
    per_1000_packets: float


@dataclass
class Profiles:
    cpu: dict[Cell, CpuProfile] = field(default_factory=dict)
    # By the call's name, commonest first.
    syscalls: dict[Cell, dict[str, Calls]] = field(default_factory=dict)


def read_profiles(folder: Path, cells: Iterable[Cell]) -> Profiles:
    profiles = Profiles()
    for cell in cells:
        paths = [(trial, folder / "trials" / trial.id / FILE) for trial in cell.trials if cell.profiler]
        records = [(trial, read_versioned(path)) for trial, path in paths if path.is_file()]
        try:
            if records and cell.profiler == "cpu":
                profiles.cpu[cell] = CpuProfile()
                for __, record in records:
                    profiles.cpu[cell].add(record, len(records))
            elif records:
                profiles.syscalls[cell] = _calls(records)
        except (LookupError, TypeError) as error:
            names = ", ".join(trial.id for trial, __ in records)
            raise InputError(f"The {FILE} of one of the trials {names} is damaged. Restore or remove it.") from error
    return profiles


def site_text(site: Stack) -> str:
    return " > ".join(map(str, site)) or "[not seen]"


def _calls(records: list[tuple[Trial, dict[str, Any]]]) -> dict[str, Calls]:
    trials = []
    for __, record in records:
        counts: Counter[str] = Counter()
        for call in record["calls"]:
            counts[call["call"]] += call["count"]
        trials.append((counts, record["seconds"]))
    by_packet = [(packet_calls(record), trial.measures.get("decoded")) for trial, record in records]
    calls = {
        name: Calls(
            median(counts[name] for counts, __ in trials),
            median(counts[name] / seconds for counts, seconds in trials),
            median([1000 * counts[name] / packets for counts, packets in by_packet if packets] or [float("nan")]),
        )
        for name in sorted({name for counts, __ in trials for name in counts})
    }
    return dict(sorted(calls.items(), key=lambda item: -item[1].calls))


def _ranked(amounts: Iterable[tuple[Any, float]]) -> dict[Any, float]:
    sums = _amounts()
    for key, amount in amounts:
        sums[key] += amount
    return dict(sorted(sums.items(), key=lambda item: -item[1]))
