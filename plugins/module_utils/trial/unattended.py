"""A trial whose controller has gone: it is finished on the host, and its logs are kept for the next run."""

from __future__ import annotations

import re
import shutil
import signal
import time
from typing import Callable

from ..errors import HostError
from .folders import STATE, TrialFolder
from .processes import detach, exclusive, registered

SHELF = STATE / "unfetched"
KEPT_S = 30 * 86400
HURRY = signal.SIGUSR2
# Traffic must have ended this long ago, or it may have shared the receiver with the task that finds its logs.
SETTLED_S = 2
FINISH_DEADLINE_S = 600


def stop_unless_stopped(stop: Callable[[], None], after_s: float) -> None:
    """Leave a process that sleeps through the trial, and stops the engine if the controller has not done so."""

    def wait_and_stop() -> None:
        signal.sigtimedwait([HURRY], after_s)
        stop()

    signal.pthread_sigmask(signal.SIG_BLOCK, [HURRY])
    detach("receiver", "deputy", wait_and_stop, TrialFolder("receiver").root / "deputy-error")


def shelve(side: str) -> None:
    """Move the last trial's logs out of the way of a reset, if they are whole."""
    folder = TrialFolder(side)
    drained = folder.logs / "engine-drained.json"
    if drained.exists() and time.time() - drained.stat().st_mtime > SETTLED_S:
        for deputy in registered(side, "deputy"):
            deputy.send(HURRY)
            deputy.has_ended_within(FINISH_DEADLINE_S)
    with exclusive("stop"):
        if folder.is_finished() and (ticket := folder.ticket()):
            folder.remove_archives()
            SHELF.mkdir(exist_ok=True)
            SHELF.chmod(0o711)
            folder.root.rename(shelved(ticket).root)
    for old in SHELF.glob("*"):
        if time.time() - old.stat().st_mtime > KEPT_S:
            shutil.rmtree(old)


def tickets() -> list[str]:
    return sorted(folder.name for folder in SHELF.glob("*"))


def shelved(ticket: str) -> TrialFolder:
    if not re.fullmatch(r"[0-9a-f]+", ticket):
        raise HostError(f"'{ticket}' is no ticket of a trial.")
    return TrialFolder(f"{SHELF.name}/{ticket}")
