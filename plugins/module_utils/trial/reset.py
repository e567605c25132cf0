"""Bring a host to the state in which every trial starts, whatever the last one left."""

from __future__ import annotations

from ..guard import refuse_unsafe
from ..suricata import process as suricata
from ..suricata import xdp
from . import daemon, macvtap
from .folders import TrialFolder
from .processes import end_registered


def reset(side: str, interfaces: list[str]) -> bool:
    """Return whether anything was still running."""
    for name in interfaces:
        refuse_unsafe(name)
    ended = end_registered(side)
    if side == "receiver":
        ended |= leave_setup()
        suricata.refuse_strangers()
        xdp.unwatch_redirects()
        for name in interfaces:
            xdp.detach(name)
    TrialFolder(side).remove()
    return ended


def leave_setup() -> bool:
    """End the container or the guest, and return whether there was one."""
    return daemon.stop() | macvtap.remove_all()
