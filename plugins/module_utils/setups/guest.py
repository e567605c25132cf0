"""The receiver's connection to its guest."""

from __future__ import annotations

import compileall
import contextlib
import json
import py_compile
import socket
import time
from multiprocessing.connection import Connection, answer_challenge
from pathlib import Path
from typing import Any, Callable, TypeVar

from ..errors import GuestLost, HostError
from ..own_code import PACKAGE, sources
from ..trial import daemon
from ..trial.folders import STATE
from ..trial.processes import Process, cpu_seconds
from . import guest_agent

T = TypeVar("T")

ORDERS = daemon.FOLDER / guest_agent.ORDERS.name
CODE = STATE / "code"
BOOT = f"__import__('sys').path.append('{CODE}');__import__('{guest_agent.__name__}',fromlist=['serve']).serve()"
MANAGEMENT_TAP = "suribench-mgmt"
GLANCE_S = 0.05
# Even a guest that only waits uses a little CPU.
STALL_S = 20
CLOCK_READINGS = 9


class Guest:
    def __init__(self, qemu: Process, deadline_s: float) -> None:
        """Wait until the guest answers."""
        self.qemu, self.deadline = qemu, time.monotonic() + deadline_s
        self._used, self._progressed = 0.0, time.monotonic()
        while not (line := _dial()):
            self._require_hope()
        self.connection = Connection(line.detach())
        self._await_answer()
        key = json.loads(ORDERS.read_text())["key"].encode()
        answer_challenge(self.connection, key)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        self.ask(function, *arguments)
        self._await_answer()
        try:
            error, result = json.loads(self.connection.recv_bytes())
        except (EOFError, OSError) as cause:
            raise GuestLost("died") from cause
        if error:
            raise HostError(error)
        return result

    def ask(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.connection.send((function, json.loads(json.dumps(arguments))))

    def read_clock(self) -> list[float]:
        """One moment on the guest's clock and on ours, from the quickest of several round trips."""
        trips = [(time.monotonic(), self.call(time.monotonic), time.monotonic()) for __ in range(CLOCK_READINGS)]
        asked, theirs, answered = min(trips, key=lambda trip: trip[2] - trip[0])
        return [theirs, (asked + answered) / 2]

    def _await_answer(self) -> None:
        while not self.connection.poll(GLANCE_S):
            self._require_hope()

    def _require_hope(self) -> None:
        if not self.qemu.is_alive():
            raise GuestLost("died")
        with contextlib.suppress(OSError):
            if (used := cpu_seconds(self.qemu.pid)) > self._used:
                self._used, self._progressed = used, time.monotonic()
        if time.monotonic() - self._progressed > STALL_S:
            raise GuestLost("hung")
        if time.monotonic() > self.deadline:
            raise GuestLost("timed out")


def copy_code(disk: Path) -> None:
    """Give the guest the module_utils of this task, compiled here since that is quicker."""
    code = disk / CODE.relative_to(STATE)
    for path, source in sources().items():
        file = code.joinpath(*PACKAGE.split("."), path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(source, encoding="utf-8")
    compileall.compile_dir(code, quiet=2, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)


def _dial() -> socket.socket | None:
    """Bound to the management link, so that no attempt can leave by another route."""
    line = socket.socket()
    try:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, MANAGEMENT_TAP.encode())
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        line.settimeout(4 * GLANCE_S)
        line.connect((guest_agent.GUEST, guest_agent.PORT))
    except OSError:
        line.close()
        time.sleep(GLANCE_S)
        return None
    line.setblocking(True)
    return line
