"""Profile the engine through a trial's traffic, and leave a summary among the logs.

perf records from `attach` on and stamps each event with the monotonic clock. The traffic is cut out afterwards, so
no profile depends on how fast perf reacts.
"""

from __future__ import annotations

import json
import os
import subprocess
import time
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterator

from ..errors import HostError
from ..perf.events import Event, system_call
from ..perf.programs import PERF, RESOLVER, call_name, call_number
from ..perf.recording import Recording
from ..perf.symbols import name_frame
from ..perf.waits import CONTENDED, CONTENDED_FILTER, ENTER, EXIT, WAITING_CALLS, Stack, Waits

# Distributions build without frame pointers, so each sample copies the top of the stack, which is unwound later.
STACK_BYTES, LOCK_STACK_BYTES = 16384, 512
# The rate is lowered for long trials on many cores, to bound the data and the time to unwind it.
MOST_SAMPLES, LEAST_HZ, MOST_HZ = 30000, 19, 499


class Profiler:
    """The base class, which records nothing (`profile: none`). `seconds` is the traffic's expected length."""

    programs: tuple[str, ...] = ()

    def __init__(self, logs: Path, seconds: float = 30) -> None:
        self.logs = logs
        self.seconds = seconds

    def attach(self, pid: int) -> None:
        """Called before any traffic. A stopped engine must stay stopped."""

    def begin(self) -> None:
        """Called at the first packet."""

    def end(self) -> None:
        """Called when the engine has nothing left to do."""

    def finish(self) -> None:
        """Write the summary and end what was started. This follows a broken trial too."""


class PerfProfiler(Profiler):
    programs = (PERF, RESOLVER)
    recording: Recording | None = None
    began: float | None = None
    ended: float | None = None

    def begin(self) -> None:
        self.began = time.monotonic()

    def end(self) -> None:
        self.ended = time.monotonic()
        if self.recording:
            self.recording.stop()

    def finish(self) -> None:
        if not self.recording:
            return
        try:
            if self.began is not None and self.ended is not None:
                summary = self._summarize(self.recording.events(), self.began, self.ended)
                self._write({"began": self.began, "ended": self.ended, **summary})
        except (HostError, subprocess.SubprocessError) as error:
            self._write({"error": str(error)})
        finally:
            self.recording.close()

    def _record(self, pid: int, events: list[str]) -> None:
        recording = Recording(self.logs / "perf.log")
        recording.start(pid, events)
        self.recording = recording

    def _summarize(self, events: Iterator[Event], began: float, ended: float) -> dict[str, Any]:
        raise NotImplementedError

    def _write(self, summary: dict[str, Any]) -> None:
        (self.logs / "perf-summary.json").write_text(json.dumps(summary, separators=(",", ":")) + "\n")


class CpuProfiler(PerfProfiler):
    def attach(self, pid: int) -> None:
        calls = {number: state for name, state in WAITING_CALLS.items() if (number := call_number(name)) is not None}
        only_waiting = "--filter=" + "||".join(f"id=={number}" for number in calls)
        # Without --data, perf does not note where a running process has its unwinding tables.
        others = ["--data", "--switch-events", f"--event={ENTER}", only_waiting, f"--event={EXIT}", only_waiting]
        others += [f"--event={CONTENDED}/call-graph=dwarf,stack-size={LOCK_STACK_BYTES}/"]
        others += [f"--filter={CONTENDED_FILTER}"]
        cores = os.cpu_count() or 1
        self.hertz = round(min(max(MOST_SAMPLES / (max(self.seconds, 1) * cores), LEAST_HZ), MOST_HZ))
        terms = f"freq={self.hertz},call-graph=dwarf,stack-size={STACK_BYTES}"
        try:
            self._record(pid, [f"--event=cycles/{terms}/", *others])
        except HostError:
            # perf turns to a software clock by itself, but not where counters exist and cannot sample.
            self._record(pid, [f"--event=cpu-clock/{terms}/", *others])
        self.waits = Waits(calls)
        try:
            self.waits.look_at(Path(f"/proc/{pid}"))
        except PermissionError as error:
            raise HostError(f"A CPU profile needs the capability CAP_SYS_PTRACE: {error}.") from error

    def _summarize(self, events: Iterator[Event], began: float, ended: float) -> dict[str, Any]:
        waits = self.waits
        waits.began, waits.ended = began, ended
        named = lru_cache(maxsize=None)(name_frame)
        samples: Counter[tuple[int, Stack]] = Counter()
        periods: Counter[tuple[int, Stack]] = Counter()
        clock = None
        for event in events:
            stack = tuple(named(frame) for frame in reversed(event.stack))
            if event.name.startswith(CONTENDED):
                waits.name_lock(event, stack)
            elif event.name in (ENTER, EXIT) or event.name.startswith("PERF_RECORD"):
                waits.follow(event)
            elif began <= event.time <= ended:
                clock = "cycles" if "cycles" in event.name else "software"
                samples[event.thread, stack] += 1
                periods[event.thread, stack] += event.period
        waits.close()

        frames: dict[tuple[str, str], int] = {}

        def numbered(stack: Stack) -> list[int]:
            return [frames.setdefault(frame, len(frames)) for frame in stack]

        return {
            "clock": clock,
            "hertz": self.hertz,
            "threads": {
                number: {"name": thread.name, "seconds": thread.seconds, "waits": thread.waits}
                for number, thread in waits.threads.items()
            },
            "stacks": [
                {"thread": thread, "frames": numbered(stack), "samples": count, "period": periods[thread, stack]}
                for (thread, stack), count in samples.items()
            ],
            "locks": [
                {"frames": numbered(stack), "seconds": seconds, "waits": waits.lock_waits[stack]}
                for stack, seconds in waits.lock_seconds.items()
            ],
            "frames": list(frames),
        }


class SyscallProfiler(PerfProfiler):
    """One tracepoint sees every call. A counter for each call would make every context switch 30 times as dear."""

    def attach(self, pid: int) -> None:
        self._record(pid, [f"--event={ENTER}"])

    def _summarize(self, events: Iterator[Event], began: float, ended: float) -> dict[str, Any]:
        counts = Counter(
            (event.thread_name, system_call(event)[0])
            for event in events
            if event.name == ENTER and began <= event.time <= ended
        )
        names = {number: call_name(number) for number in {number for __, number in counts}}
        calls = [[thread, names[number], count] for (thread, number), count in counts.items()]
        # The kernel itself makes this call when a stopped engine continues.
        return {"calls": [call for call in calls if call[1] != "restart_syscall"]}


PROFILERS: dict[str, type[Profiler]] = {"none": Profiler, "cpu": CpuProfiler, "syscalls": SyscallProfiler}
