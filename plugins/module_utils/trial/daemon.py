"""A runtime's daemon, private to one trial: the host's own Docker or libvirt is neither used nor disturbed."""

from __future__ import annotations

import contextlib
import shutil
from pathlib import Path
from typing import Sequence

from ..errors import HostError
from ..settings import system
from .processes import REGISTER

UNIT = "suribench-runtime.service"
# The daemon's sockets and temporary state.
FOLDER = REGISTER / "runtime"
# Told to use no bridge, dockerd deletes docker0, which may be the host's own Docker's. So it gets one without ports.
BRIDGE, BRIDGE_ADDRESS = "suribench-br", "198.18.255.249/30"


def prepare_folder() -> None:
    REGISTER.mkdir(mode=0o700, exist_ok=True)
    FOLDER.mkdir()


def start(command: Sequence[str], properties: Sequence[str], deadline_s: float) -> None:
    """Start the daemon and wait until it answers. At the deadline, systemd ends it with all that it runs."""
    properties = [
        "Type=notify",
        "TasksMax=infinity",
        "TimeoutStopSec=15",
        f"RuntimeMaxSec={deadline_s:.0f}",
        *properties,
    ]
    try:
        system.run("systemd-run", "--collect", f"--unit={UNIT}", *(f"--property={p}" for p in properties), *command)
    except HostError as error:
        said = system.ask("journalctl", f"--unit={UNIT}", "--lines=6", "--output=cat")
        raise HostError(f"{command[0]} did not start. It said: {said or error}") from error


def pids() -> list[int]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"/{UNIT}" in (process / "cgroup").read_text():
                found.append(int(process.name))
    return found


def stop() -> bool:
    """Stop the daemon, and return whether one was running."""
    if not FOLDER.exists():
        return False
    system.ask("systemctl", "stop", UNIT)
    if Path("/sys/class/net", BRIDGE).exists():
        system.run("ip", "link", "delete", BRIDGE)
    shutil.rmtree(FOLDER)
    return True
