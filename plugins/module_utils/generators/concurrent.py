"""A generator's concurrent processes: pinned, at high priority, and under one deadline."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any, Iterable, Mapping

from ..trial.folders import TRACES
from ..trial.monitor import ENDING_S, Monitor
from ..trial.processes import die_with_parent, register, was_paused

# SIGINT makes a generator print what it has sent.
SUMMARY_GRACE_S = 2


def run_together(
    jobs: Iterable[tuple[list[str], int, Path]], monitor: Monitor, traffic: Mapping[str, Any]
) -> dict[str, Any]:
    """Each job is a command, its CPU and its log. Return when each ended, and how."""
    # They wait at a gate. One by one, the first would be sending while the last still loads its files.
    gate, latch = os.pipe()
    processes = [_launch(*job, gate) for job in jobs]
    os.close(latch)
    os.close(gate)
    return _supervise(processes, monitor, traffic["seconds"], traffic["deadline_s"])


def _launch(command: list[str], cpu: int, log: Path, gate: int) -> subprocess.Popen:
    with log.open("w") as output:
        process = subprocess.Popen(
            ["taskset", "--cpu-list", str(cpu), "nice", "-n", "-20", "sh", "-c", 'read _; exec "$@"', "-", *command],
            cwd=TRACES,
            stdin=gate,
            stdout=output,
            stderr=output,
            preexec_fn=die_with_parent,
        )
    register("sender", "replay", process.pid)
    return process


def _supervise(
    processes: list[subprocess.Popen], monitor: Monitor, planned_s: float, deadline_s: float
) -> dict[str, Any]:
    """Let them run to their end or their deadline."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    monitor.sample([process.pid for process in processes])
    fates: dict[int, dict[str, Any]] = {process.pid: {"ended": None, "paused": False} for process in processes}
    _await_ends(processes, monitor, planned_s - ENDING_S, fates)
    monitor.sample([pid for pid, fate in fates.items() if not fate["ended"]], "ending")
    in_time = _await_ends(processes, monitor, deadline_s - planned_s, fates)
    for number in (signal.SIGINT, signal.SIGKILL):
        for process in processes:
            process.send_signal(number)
        _await_ends(processes, monitor, SUMMARY_GRACE_S, fates)
    monitor.sample([], "end")
    replays = [{"status": process.returncode, **fates[process.pid]} for process in processes]
    return {"in_time": in_time, "replays": replays}


def _await_ends(
    processes: list[subprocess.Popen], monitor: Monitor, seconds: float, fates: dict[int, dict[str, Any]]
) -> bool:
    """Note when each process ends or is paused, and say whether all did in time."""
    deadline = time.monotonic() + seconds
    while True:
        for process in (process for process in processes if not fates[process.pid]["ended"]):
            fates[process.pid]["paused"] |= was_paused(process.pid)
            if process.poll() is not None:
                fates[process.pid]["ended"] = time.monotonic()
        running, left = [pid for pid, fate in fates.items() if not fate["ended"]], deadline - time.monotonic()
        if not running or left <= 0:
            return not running
        monitor.sample_if_due(running)
        signal.sigtimedwait([signal.SIGCHLD], min(left, monitor.seconds_to_next()))
