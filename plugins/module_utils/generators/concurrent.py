"""A generator's concurrent processes: started together, and under one deadline."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import time
from multiprocessing.process import BaseProcess
from typing import Any, Callable, Iterable, Mapping

from ..order import Traffic
from ..trial.monitor import ENDING_S, Monitor
from ..trial.processes import die_with_parent, register, was_paused

# A job gets ready, calls its argument to wait for the other jobs, and returns an exit status (negative: a signal).
Job = Callable[[Callable[[], None]], int]

# SIGINT makes a generator print what it has sent.
SUMMARY_GRACE_S = 2


def run_together(jobs: Iterable[Job], monitor: Monitor, traffic: Traffic) -> dict[str, Any]:
    """Run each job in a process of its own. Return when each ended, and how."""
    # The processes wait at a gate. Otherwise the first would be sending while the last is still starting.
    gate, latch = os.pipe()
    processes = {}
    for job in jobs:
        process = multiprocessing.get_context("fork").Process(target=_run, args=(job, gate, latch))
        process.start()
        processes[process.pid or 0] = process
        register("sender", "job", process.pid or 0)
    fates: dict[int, dict[str, Any]] = {pid: {"status": None, "ended": None, "paused": False} for pid in processes}
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    monitor.sample(list(processes))
    os.close(latch)
    os.read(gate, 1)
    began = time.monotonic()
    os.close(gate)

    _await_ends(processes, monitor, traffic["seconds"] - ENDING_S, fates)
    monitor.sample(_running(fates), "ending")
    in_time = _await_ends(processes, monitor, traffic["deadline_s"] - traffic["seconds"], fates)
    for number in (signal.SIGINT, signal.SIGKILL):
        for pid in _running(fates):
            os.kill(pid, number)
        _await_ends(processes, monitor, SUMMARY_GRACE_S, fates)
    monitor.sample([], "end")
    replays = [{**fate, "took_s": fate["ended"] and fate["ended"] - began} for fate in fates.values()]
    return {"in_time": in_time, "replays": replays}


def prefer(pid: int, cpus: set[int], niceness: int) -> None:
    """Pin a process, and raise its priority where the host allows that."""
    os.sched_setaffinity(pid, cpus)
    with contextlib.suppress(PermissionError):
        os.setpriority(os.PRIO_PROCESS, pid, niceness)


def _run(job: Job, gate: int, latch: int) -> None:
    def await_start() -> None:
        os.close(latch)
        os.read(gate, 1)

    die_with_parent()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if (status := job(await_start)) < 0:
        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def _running(fates: Mapping[int, dict[str, Any]]) -> list[int]:
    return [pid for pid, fate in fates.items() if not fate["ended"]]


def _await_ends(
    processes: Mapping[int, BaseProcess], monitor: Monitor, seconds: float, fates: Mapping[int, dict[str, Any]]
) -> bool:
    """Note when each process ends or is paused, and say whether all did in time."""
    deadline = time.monotonic() + seconds
    while True:
        for pid in _running(fates):
            fates[pid]["paused"] |= was_paused(pid)
            if (status := processes[pid].exitcode) is not None:
                fates[pid].update(status=status, ended=time.monotonic())
        running, left = _running(fates), deadline - time.monotonic()
        if not running or left <= 0:
            return not running
        monitor.sample_if_due(running)
        signal.sigtimedwait([signal.SIGCHLD], min(left, monitor.seconds_to_next()))
