"""Suricata's command socket, through which a search adjusts its warm engine."""

from __future__ import annotations

import json
import re
import socket
from typing import Any

from ..trial.folders import TrialFolder

SOCKET = TrialFolder("receiver").logs / "command.socket"
SETTINGS = {"unix-command.enabled": "yes", "unix-command.filename": str(SOCKET)}
SIZE = re.compile(r"(\d+)([kmg])b")


def read_memcaps(deadline_s: float) -> dict[str, int]:
    """Each memcap in bytes, by name, without those that are unlimited."""
    listed = (entry for reply in _ask([{"command": "memcap-list"}], deadline_s) for entry in reply)
    sizes = {entry["name"]: SIZE.fullmatch(entry["value"]) for entry in listed}
    return {name: int(size[1]) << 10 * " kmg".index(size[2]) for name, size in sizes.items() if size}


def set_memcaps(memcaps: dict[str, int], deadline_s: float) -> None:
    """Suricata keeps a memcap that would fall below what is in use."""
    orders = [{"config": name, "memcap": str(size)} for name, size in memcaps.items()]
    _ask([{"command": "memcap-set", "arguments": order} for order in orders], deadline_s)


def _ask(commands: list[dict[str, Any]], deadline_s: float) -> list[Any]:
    """Send commands, and return the replies; none if the engine does not answer."""
    try:
        with socket.socket(socket.AF_UNIX) as line, line.makefile() as stream:
            line.settimeout(deadline_s)
            line.connect(str(SOCKET))
            replies = []
            for message in ({"version": "0.2"}, *commands):
                line.sendall(f"{json.dumps(message)}\n".encode())
                replies.append(json.loads(stream.readline()).get("message"))
    except (OSError, ValueError):
        return []
    return replies[1:]
