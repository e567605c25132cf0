"""Bring a host to the state in which every trial starts, whatever the last one left."""

from __future__ import annotations

from .. import xdp
from ..guard import refuse_unsafe
from . import suricata
from .folders import TrialFolder
from .processes import end_registered


def reset(role: str, interfaces: list[str]) -> bool:
    """Return whether anything was still running."""
    for name in interfaces:
        refuse_unsafe(name)
    ended = end_registered(role)
    TrialFolder(role).remove()
    if role == "receiver":
        suricata.refuse_strangers()
        xdp.unwatch_redirects()
        for name in interfaces:
            xdp.detach(name)
    return ended
