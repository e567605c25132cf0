"""The controller's view of a machine that it shares with its hosts. A container sees only its own processes."""

from __future__ import annotations

import contextlib
import json
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from ..module_utils.trial.census import Census
from .ansible_internals import playbook_pid
from .controller import is_linux

SAMPLE_S = 0.25


@contextlib.contextmanager
def watching(log: Path) -> Iterator[None]:
    """Note who uses the CPUs while a task runs. The task and the playbook that waits for it are no outsiders."""
    if not is_linux():
        # Then the hosts run on another kernel.
        yield
        return
    census, done, lines = Census(), threading.Event(), []

    def sample() -> None:
        lines.append(json.dumps({"t": time.monotonic(), **census.read((), [playbook_pid()])}, separators=(",", ":")))

    def keep_sampling() -> None:
        while not done.wait(SAMPLE_S):
            sample()

    sample()
    thread = threading.Thread(target=keep_sampling, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    sample()
    # On a full disk, fetching the hosts' logs is about to fail, and says so.
    with contextlib.suppress(OSError):
        log.parent.mkdir(exist_ok=True)
        log.write_text("".join(f"{line}\n" for line in lines))
