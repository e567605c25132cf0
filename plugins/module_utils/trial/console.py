"""The engine's console, copied to a log by a thread that notes when certain lines appear."""

from __future__ import annotations

import re
import threading
import time
from pathlib import Path
from typing import IO, Callable

from ..suricata import process as suricata


class Console:
    def __init__(self, stream: IO[bytes], log: Path, ready: re.Pattern[str], react: Callable[[str], None]) -> None:
        self._signs = {"began": suricata.VERSION, "ready": ready, "read": suricata.FILE_READ}
        self.times: dict[str, float] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._copy, args=(stream, log, react), daemon=True).start()

    def wait(self, milestone: str, seconds: float) -> bool:
        """Return early at the milestone, and when the engine has closed its console by ending."""
        with self._changed:
            self._changed.wait_for(lambda: milestone in self.times or "closed" in self.times, seconds)
        return milestone in self.times

    def _copy(self, stream: IO[bytes], log: Path, react: Callable[[str], None]) -> None:
        try:
            with log.open("wb", buffering=0) as file:
                for line in stream:
                    text = line.decode(errors="replace")
                    reached = [
                        name for name, sign in self._signs.items() if name not in self.times and sign.search(text)
                    ]
                    for name in reached:
                        react(name)
                    file.write(line)
                    for name in reached:
                        self._note(name)
        finally:
            self._note("closed")

    def _note(self, milestone: str) -> None:
        with self._changed:
            self.times[milestone] = time.monotonic()
            self._changed.notify_all()
