"""Processes that a trial starts: known by id and start time, never by name."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, ContextManager

from ..errors import HostError
from ..locking import locked
from ..waiting import wait_until

# Emptied by a reboot, as the process table is.
REGISTER = Path("/run/suribench")
PR_SET_PDEATHSIG = 1
KILL_DEADLINE_S = 60


def stat_fields(path: str) -> list[str]:
    """The fields of a /proc stat file from the name on: field N of proc(5) is at index N - 2."""
    with open(path, errors="replace") as file:  # noqa: PTH123 (the monitor calls this often, and Path is slower)
        name, __, rest = file.read().partition("(")[2].rpartition(") ")
    return [name, *rest.split()]


def cpu_seconds(pid: int) -> float:
    """A process's CPU time to the nanosecond: the clock id is the one that clock_getcpuclockid(3) gives."""
    return time.clock_gettime((~pid << 3) | 2)


@dataclass(frozen=True)
class Process:
    pid: int
    born: str

    @classmethod
    def of(cls, pid: int) -> Process:
        return cls(pid, stat_fields(f"/proc/{pid}/stat")[20])

    def is_alive(self) -> bool:
        try:
            fields = stat_fields(f"/proc/{self.pid}/stat")
        except OSError:
            return False
        # A process whose first thread has ended holds its sockets until the last one has.
        return fields[20] == self.born and not (fields[1] in ("Z", "X") and int(fields[18]) <= 1)

    def send(self, number: int) -> None:
        if self.is_alive():
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def has_ended_within(self, seconds: float) -> bool:
        return wait_until(lambda: not self.is_alive(), seconds, interval=0.005)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        if not self.has_ended_within(KILL_DEADLINE_S):
            raise HostError(
                f"Process {self.pid} of an earlier trial does not end, even after SIGKILL. Reboot the host."
            )


def register(side: str, name: str, pid: int) -> None:
    REGISTER.mkdir(mode=0o700, exist_ok=True)
    (REGISTER / f"{side}.{name}.{pid}.{Process.of(pid).born}").touch()


def registered(side: str, name: str = "*") -> list[Process]:
    entries = (entry.name.split(".") for entry in REGISTER.glob(f"{side}.{name}.*"))
    return [Process(int(pid), born) for __, __, pid, born in entries]


def end_registered(side: str) -> bool:
    """Kill what earlier trials left running, and say whether there was anything."""
    alive = [process for process in registered(side) if process.is_alive() and process.pid != os.getpid()]
    for process in alive:
        process.kill()
    forget(side)
    return bool(alive)


def forget(side: str) -> None:
    for entry in REGISTER.glob(f"{side}.*"):
        entry.unlink(missing_ok=True)


def exclusive(name: str) -> ContextManager[None]:
    """Hold a lock, since a task of a killed controller may still be doing the same work."""
    REGISTER.mkdir(mode=0o700, exist_ok=True)
    (REGISTER / f"{name}-lock").touch()
    return locked(REGISTER / f"{name}-lock")


def was_paused(child: int) -> bool:
    """Whether a child process that still runs has been stopped by a signal since this was last asked."""
    with contextlib.suppress(ChildProcessError):
        return os.waitid(os.P_PID, child, os.WSTOPPED | os.WCONTINUED | os.WNOHANG) is not None
    return False


def die_with_parent() -> None:
    """The parent keeps the deadline, so the child must not outlive it."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def detach(side: str, name: str, job: Callable[[], None], error_log: Path) -> Process:
    """Run a job in a process that outlives the module and its SSH session."""
    pid = os.fork()
    if pid:
        register(side, name, pid)
        return Process.of(pid)
    try:
        os.setsid()
        null = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(null, stream)
        job()
    except BaseException:
        error_log.write_text(traceback.format_exc())
    finally:
        os._exit(0)
