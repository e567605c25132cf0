"""Divide each thread's time among running and the things that it waited for."""

from __future__ import annotations

import contextlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Sequence, Tuple

from .events import Event, system_call

ENTER, EXIT, CONTENDED = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit", "syscalls:sys_enter_futex"
# The calls that wait, and the state of a thread that sleeps in each. A restarted call goes on as before.
WAITING_CALLS = {
    "futex": "condition",
    "poll": "poll",
    "ppoll": "poll",
    "select": "poll",
    "pselect6": "poll",
    "nanosleep": "sleep",
    "clock_nanosleep": "sleep",
    "restart_syscall": "restart",
}
# glibc waits for a taken mutex with FUTEX_WAIT_PRIVATE on the value 2, and for a condition in other ways.
MUTEX_OPERATION, MUTEX_VALUE = 128, 2
CONTENDED_FILTER = f"op=={MUTEX_OPERATION}&&val=={MUTEX_VALUE}"
BORN = re.compile(r"\(\d+:(\d+)\)")

Stack = Tuple[Tuple[str, str], ...]


@dataclass
class ThreadClock:
    name: str
    state: str = "running"
    since: float = 0
    # The state that a sleep would count as now, and the state of the thread's last waiting call.
    call: str = "other"
    last_call: str = "other"
    lock: Stack = ()
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    waits: Counter[str] = field(default_factory=Counter)


class Waits:
    def __init__(self, calls: Mapping[int, str]) -> None:
        self.calls = calls
        self.threads: dict[int, ThreadClock] = {}
        self.lock_seconds: dict[Stack, float] = defaultdict(float)
        self.lock_waits: Counter[Stack] = Counter()
        self.began = self.ended = 0.0

    def look_at(self, process: Path) -> None:
        """A thread that sleeps already causes no event, so ask /proc what it is waiting for."""
        for task in process.glob("task/*"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                thread = ThreadClock((task / "comm").read_text(errors="replace").strip())
                number, *arguments = (task / "syscall").read_text().split()
                if number != "running":
                    self._enter(thread, int(number), [int(word, 16) for word in arguments])
                    thread.state = thread.call
                self.threads[int(task.name)] = thread

    def follow(self, event: Event) -> None:
        if event.name == "PERF_RECORD_FORK" and (born := BORN.match(event.detail)):
            # perf invents a birth at time 0 for the threads that it finds.
            if event.time:
                self.threads[int(born[1])] = ThreadClock(event.thread_name, "runnable", event.time)
            return
        thread = self.threads.get(event.thread)
        if thread is None or not event.time or thread.state == "gone":
            return
        thread.name = event.thread_name
        if event.name == "PERF_RECORD_EXIT":
            self._change(thread, "gone", event.time)
        elif event.name == "PERF_RECORD_SWITCH":
            states = {"IN": "running", "OUT preempt": "runnable", "OUT": thread.call}
            self._change(thread, states[event.detail], event.time)
        elif event.name == ENTER:
            self._enter(thread, *system_call(event))
        elif event.name == EXIT:
            thread.call = "other"

    def name_lock(self, event: Event, stack: Stack) -> None:
        if event.thread in self.threads:
            self.threads[event.thread].lock = stack

    def close(self) -> None:
        for thread in self.threads.values():
            self._change(thread, "gone", self.ended)

    def _enter(self, thread: ThreadClock, number: int, arguments: Sequence[int]) -> None:
        call = self.calls.get(number, "other")
        if call == "condition" and [word & 0xFFFFFFFF for word in arguments[1:3]] == [MUTEX_OPERATION, MUTEX_VALUE]:
            call = "mutex"
        thread.call = thread.last_call = thread.last_call if call == "restart" else call

    def _change(self, thread: ThreadClock, state: str, time: float) -> None:
        seconds = min(time, self.ended) - max(thread.since, self.began)
        if seconds > 0 and thread.state != "gone":
            thread.seconds[thread.state] += seconds
            thread.waits[thread.state] += 1
            if thread.state == "mutex":
                self.lock_seconds[thread.lock] += seconds
                self.lock_waits[thread.lock] += 1
        thread.state, thread.since = state, time
