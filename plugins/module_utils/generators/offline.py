"""Suricata reads the capture itself."""

from __future__ import annotations

import os
import signal
import time
from pathlib import Path
from typing import Any, Mapping

from ..suricata import process as suricata
from ..trial.folders import TRACES, TrialFolder
from ..trial.observer import RELEASE
from ..trial.patience import wait_while_working
from ..trial.processes import Process, registered
from ..trial.watcher import Watcher
from . import cable

POLL_S = 0.002


class FileWatcher(Watcher):
    """Suricata begins to read as soon as it can, and ends as soon as it has read all. So it is held at both moments."""

    READY = suricata.STARTED
    is_ready = False

    def run(self) -> None:
        # After a boot, the first reading would time the disk.
        with (TRACES / self.traffic["file"]["name"]).open("rb") as file:
            while file.read(1 << 20):
                pass
        super().run()

    def source(self) -> list[str]:
        return ["-r", str(TRACES / self.traffic["file"]["name"])]

    def react(self, milestone: str) -> None:
        # On a busy machine a short file is read before the engine says that it is ready, which it must still do.
        self.is_ready |= milestone == "ready"
        if self.is_ready and milestone in ("ready", "read"):
            self.process.send(signal.SIGSTOP)

    def expect_traffic(self) -> None:
        pass

    def follow_traffic(self) -> bool:
        if not self.await_release():
            return False
        self.folder.write("engine-released", {"share_read": self._share_read()})
        self.profiler.begin()
        self.mark_traffic()
        self.process.send(signal.SIGCONT)
        return self.await_line("read")

    def await_drain(self) -> None:
        sample = self.monitor.read(self.pids)
        self.process.send(signal.SIGCONT)
        # Only under autofp can packets still be waiting.
        while self.engine["runmode"] == "autofp" and self.is_running() and not suricata.is_idle(self.process.pid):
            time.sleep(POLL_S)
            latest = self.monitor.read(self.pids)
            if _threads(latest) == _threads(sample):
                sample = latest
        self.monitor.keep(sample, "drained")

    def _share_read(self) -> float:
        """The share of the file that the engine had read before it was paused."""
        file = (TRACES / self.traffic["file"]["name"]).stat()
        for opened in Path(f"/proc/{self.process.pid}/fd").iterdir():
            if os.path.samestat(opened.stat(), file):
                return int(Path(f"/proc/{self.process.pid}/fdinfo", opened.name).read_text().split()[1]) / file.st_size
        return 1


def _threads(sample: Mapping[str, Any]) -> set[str]:
    return {thread for process in sample["processes"] for thread in process["threads"]}


class End(cable.End):
    WATCHER = FileWatcher

    def drain(self, process: Process) -> str | None:
        (watcher,), folder = registered("receiver", "watcher"), TrialFolder("receiver")
        watcher.send(RELEASE)
        # The watcher keeps the deadline.
        return wait_while_working(
            process, lambda: folder.has("engine-drained"), float("inf"), self.timeouts, interval=0.1
        )
