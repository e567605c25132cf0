"""A test interface's carrier, which drops for a while when queues, rings or XDP change."""

from __future__ import annotations

from pathlib import Path

from ..errors import HostError
from ..settings import system
from ..settings.link import LINK_DEADLINE_S, has_carrier
from ..waiting import wait_until


def carrier_changes(interfaces: list[str]) -> dict[str, str | None]:
    return {name: system.read(Path("/sys/class/net", name, "carrier_changes")) for name in interfaces}


def await_link(name: str, consequence: str = "so no traffic can pass") -> None:
    def is_up() -> bool:
        return has_carrier(name) and system.read(Path("/sys/class/net", name, "operstate")) in ("up", "unknown")

    if not wait_until(is_up, LINK_DEADLINE_S):
        raise HostError(f"{name} has no link, {consequence}. Check the cable, and test_interfaces in the inventory.")
