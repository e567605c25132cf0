"""The process that stays beside the engine through a trial: it starts it, monitors it and keeps its deadline."""

from __future__ import annotations

import os
import socket
import subprocess
import time
from pathlib import Path
from typing import ContextManager

from ..errors import HostError
from ..order import Order
from ..perf.sampler import Sampler
from ..suricata import process as suricata
from .confinement import confine_to
from .console import Console
from .folders import TrialFolder
from .launcher import Launcher
from .limits import oom_kills
from .monitor import Monitor
from .observer import Observer, close_all, listen_on
from .processes import Process, die_with_parent, exclusive, register
from .profilers import PROFILERS

POLL_S = 0.005
# A thread also sleeps on a lock, for a moment.
IDLE_POLLS = 3


class Watcher(Observer):
    """Watches an engine that captures from a cable."""

    READY = suricata.CAPTURING
    sampler: Sampler | None = None

    def __init__(self, folder: TrialFolder, order: Order, launcher: Launcher) -> None:
        self.folder, self.engine, self.launcher = folder, order["engine"], launcher
        log = folder.logs / "receiver-monitor.jsonl"
        super().__init__(Monitor(log, self.engine["interfaces"], order["timeouts"]["sample_s"]), order)
        self.profiler = PROFILERS[self.engine["profile"]](folder.logs, self.traffic["seconds"])

    def run(self) -> None:
        kills_before = oom_kills()
        with undrained("trial"):
            self._launch()
            if self.await_line("ready") and self._arm() and self.follow_traffic():
                self.await_drain()
                self.profiler.end()
                self.folder.write("engine-drained", {})
        self.keep_functions()
        self.monitor_until(self.deadline)
        expired = self.is_alive()
        self.process.kill()
        ending = {"status": self.launcher.status(self.child), "expired": expired}
        self.console.wait("closed", self.timeouts["stall_s"])
        self.folder.write("engine-exit", {**ending, "oom_kills": oom_kills() - kills_before})
        self.profiler.finish()

    def is_alive(self) -> bool:
        return "closed" not in self.console.times

    def pause(self, seconds: float) -> None:
        self.console.wait("closed", seconds)

    def source(self) -> list[str]:
        return ["--af-packet"]

    def react(self, milestone: str) -> None:
        """Called as soon as the engine's console shows the milestone."""

    def expect_traffic(self) -> None:
        self.listeners: list[socket.socket] = listen_on(self.engine["interfaces"])
        self.sampler = Sampler(self.process.pid, suricata.packet_threads(self.process.pid), self.traffic["seconds"])

    def keep_functions(self) -> None:
        if self.sampler and (samples := self.sampler.finish()):
            self.folder.write("functions", {"samples": samples})

    def follow_traffic(self) -> bool:
        """Return at the planned end of the traffic, and say whether there was any."""
        if not self.await_first_packet(self.listeners):
            return False
        self.profiler.begin()
        began = self.mark_traffic()
        close_all(self.listeners)
        self.monitor_traffic(began)
        return True

    def _launch(self) -> None:
        command = [*suricata.command(self.engine, self.folder.logs), *self.source()]
        suricata.seed_data(self.engine, self.folder.logs)
        self.child = subprocess.Popen(
            self.launcher.wrap(self.engine, command),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={"PATH": os.defpath},
            preexec_fn=self._before_launch,
        )
        self.process = Process.of(self.launcher.engine_pid(self.child))
        self.pids = [self.process.pid]
        register("receiver", "engine", self.process.pid)
        if not self.child.stdout:
            raise AssertionError("self.child.stdout is always set here")
        self.console = Console(self.child.stdout, self.folder.logs / "console.log", self.READY, self.react)

    def _before_launch(self) -> None:
        die_with_parent()
        # When memory runs out, the kernel should kill the engine, so that the watcher lives to report it.
        Path("/proc/self/oom_score_adj").write_text("1000")
        confine_to(self.folder.logs)

    def await_line(self, milestone: str) -> bool:
        while not self.console.wait(milestone, self.monitor.seconds_to_next()) and self.is_running():
            self.monitor.sample_if_due(self.pids)
        return milestone in self.console.times

    def _arm(self) -> bool:
        self.folder.write("engine-ready", self.console.times)
        self.monitor.runtime = self.launcher.runtime_pids(self.child)
        self.expect_traffic()
        faults = []
        try:
            self.profiler.attach(self.process.pid)
        except HostError as error:
            faults.append(f"profile {self.engine['profile']}: {error}")
        self.folder.write("engine-armed", {"mismatches": faults})
        return not faults

    def await_drain(self) -> None:
        """Find the moment at which the engine has nothing left to do."""
        idle_polls = 0
        while self.is_running():
            idle_polls = idle_polls + 1 if suricata.is_idle(self.process.pid) else 0
            if idle_polls == 0:
                self.monitor.sample_if_due(self.pids)
            elif idle_polls == 1:
                first_idle = self.monitor.read(self.pids)
            elif idle_polls == IDLE_POLLS:
                self.monitor.keep(first_idle, "drained")
                return
            time.sleep(POLL_S)


def undrained(spell: str) -> ContextManager[None]:
    """A lock that the watcher of a "trial" or a "probe" holds until the engine has drained."""
    return exclusive(f"undrained-{spell}")


def await_drained(spell: str) -> None:
    """Sleep until this kernel's watcher has seen the end of the drain."""
    with undrained(spell):
        pass
