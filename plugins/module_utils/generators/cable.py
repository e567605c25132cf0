"""The receiver's part in traffic that comes over a cable."""

from __future__ import annotations

import contextlib
import time
from typing import Any

from ..errors import HostError
from ..order import EngineOrder, Order
from ..suricata import process as suricata
from ..suricata import xdp
from ..trial.nic_counters import counters_lag_s
from ..trial.observer import listen_on
from ..trial.packet_socket import heard
from ..trial.patience import wait_while_working
from ..trial.processes import Process
from ..trial.watcher import Watcher


class End:
    WATCHER = Watcher

    def __init__(self, order: Order) -> None:
        self.engine, self.timeouts = order["engine"], order["timeouts"]

    def open(self, traffic: Any, deadline_s: float) -> None:
        """Called once the engine is ready."""

    def drain(self, process: Process) -> str | None:
        """Return once the engine has taken all the traffic, or with what went wrong."""
        return wait_while_working(process, Quiet(process, self.engine), self.timeouts["drain_s"], self.timeouts)


class Quiet:
    """True once the engine has been idle, and none of our frames has come, for longer than a ring block stays open.

    Where the NIC's counters lag, it waits for those too.
    """

    def __init__(self, process: Process, engine: EngineOrder) -> None:
        self.process, self.engine = process, engine
        self.listeners = listen_on(engine["interfaces"])
        self.since, self.bypassed = time.monotonic(), 0
        self.quiet_s = max(engine["quiet_s"], counters_lag_s(engine["interfaces"]))

    def __call__(self) -> bool:
        # Frames that XDP takes out reach no socket.
        bypassed = self.bypassed
        if "xdp_filter" in self.engine["programs"]:
            with contextlib.suppress(OSError, HostError):
                bypassed = xdp.bypassed(self.process.pid)["packets"]
        if sum(map(heard, self.listeners)) or bypassed != self.bypassed or not suricata.is_idle(self.process.pid):
            self.since, self.bypassed = time.monotonic(), bypassed
        return time.monotonic() - self.since > self.quiet_s and self.process.is_alive()
