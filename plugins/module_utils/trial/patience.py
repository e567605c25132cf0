"""Waiting for an engine for as long as it works, and no longer."""

from __future__ import annotations

import contextlib
import time
from typing import Any, Callable, Literal

from ..order import Timeouts
from .processes import Process, cpu_seconds


def wait_while_working(
    process: Process, done: Callable[[], Any], deadline_s: float, timeouts: Timeouts, interval: float = 0.005
) -> Literal["died", "hung", "timed out"] | None:
    """Return None once `done`, or else what went wrong."""
    began = progressed = time.monotonic()
    used = 0.0
    while True:
        alive = process.is_alive()
        if done():
            return None
        if not alive:
            return "died"
        now = time.monotonic()
        with contextlib.suppress(OSError):
            if (total := cpu_seconds(process.pid)) > used:
                used, progressed = total, now
        if now - progressed > timeouts["stall_s"]:
            return "hung"
        if now - began > deadline_s:
            return "timed out"
        time.sleep(interval)
