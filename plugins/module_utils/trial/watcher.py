"""The process that stays on the receiver through a trial: it starts the engine, monitors it and keeps its deadline."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import time
from typing import Any, Mapping

from ..frames import SOURCE_MAC
from . import suricata
from .folders import TrialFolder
from .monitor import Monitor
from .packet_socket import listen
from .processes import die_with_parent, register

PROBE_S = 0.005
# A thread also sleeps on a lock, for a moment.
IDLE_PROBES = 3


class Watcher:
    def __init__(self, folder: TrialFolder, params: Mapping[str, Any]) -> None:
        self.folder = folder
        self.params = params

    def run(self) -> None:
        engine, limits = self.params["engine"], self.params["limits"]
        self.monitor = Monitor(self.folder.logs / "receiver-monitor.jsonl", engine["interfaces"], limits["sample_s"])
        listeners = [listen(name, SOURCE_MAC) for name in engine["interfaces"]]
        with (self.folder.logs / "console.log").open("w") as console:
            self.engine = subprocess.Popen(
                [*suricata.command(engine, self.folder.logs), "--af-packet"],
                stdout=console,
                stderr=console,
                cwd=self.folder.logs,
                env={"PATH": os.defpath},
                preexec_fn=die_with_parent,
            )
        register("receiver", "engine", self.engine.pid)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])

        after_traffic_s = limits["drain_s"] + limits["stop_s"]
        self.deadline = time.monotonic() + limits["start_s"] + self.params["traffic"]["deadline_s"] + after_traffic_s
        began = self._await_traffic(listeners)
        for listener in listeners:
            listener.close()
        if began:
            self.deadline = began + self.params["traffic"]["deadline_s"] + after_traffic_s
            self._monitor_until(began + self.params["traffic"]["seconds"])
            self._await_drain()
        self._monitor_until(self.deadline)
        expired = self.engine.poll() is None
        if expired:
            self.engine.kill()
        self.folder.write("engine-exit", {"status": self.engine.wait(), "expired": expired})

    def _is_running(self) -> bool:
        return self.engine.poll() is None and time.monotonic() < self.deadline

    def _await_traffic(self, listeners: list[Any]) -> float | None:
        while self._is_running():
            if select.select(listeners, [], [], min(self.monitor.seconds_to_next(), 0.2))[0]:
                began = time.monotonic()
                self.monitor.sample([self.engine.pid], "traffic")
                return began
            self.monitor.sample_if_due([self.engine.pid])
        return None

    def _monitor_until(self, end: float) -> None:
        while self._is_running() and (left := end - time.monotonic()) > 0:
            self.monitor.sample_if_due([self.engine.pid])
            signal.sigtimedwait([signal.SIGCHLD], min(left, self.monitor.seconds_to_next()))

    def _await_drain(self) -> None:
        """From the planned end of traffic on, find the moment at which the engine has nothing left to do."""
        idle_probes = 0
        while self._is_running():
            idle_probes = idle_probes + 1 if suricata.is_idle(self.engine.pid) else 0
            if idle_probes == 0:
                self.monitor.sample_if_due([self.engine.pid])
            elif idle_probes == 1:
                first_idle = self.monitor.read([self.engine.pid])
            elif idle_probes == IDLE_PROBES:
                self.monitor.keep(first_idle, "drained")
                return
            time.sleep(PROBE_S)
