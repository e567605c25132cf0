"""A test interface's carrier, which drops for a while when queues, rings or XDP change."""

from __future__ import annotations

from pathlib import Path

from ..errors import HostError
from ..settings import system
from ..waiting import wait_until

# 10GBASE-T takes up to ten seconds to train.
LINK_DEADLINE_S = 15


def carrier_changes(interfaces: list[str]) -> dict[str, str | None]:
    return {name: system.read(Path("/sys/class/net", name, "carrier_changes")) for name in interfaces}


def await_link(name: str, consequence: str = "so no traffic can pass") -> None:
    folder = Path("/sys/class/net", name)

    def is_up() -> bool:
        return system.read(folder / "carrier") == "1" and system.read(folder / "operstate") in ("up", "unknown")

    if not wait_until(is_up, LINK_DEADLINE_S):
        raise HostError(f"{name} has no link, {consequence}. Check the cable, and test_interfaces in the inventory.")
