"""The receiver and the sender of a sweep, from the inventory."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import InputError


def check_inventory(groups: Mapping[str, list[str]], hostvars: Mapping[str, Mapping[str, Any]]) -> None:
    for group in ("receivers", "senders"):
        if not groups.get(group):
            raise InputError(
                f"The inventory has no host in the group '{group}'. See inventory/hardware for an example."
            )
        for host in groups[group]:
            names = hostvars[host].get("test_interfaces")
            if not isinstance(names, list) or not names or not all(isinstance(name, str) for name in names):
                raise InputError(
                    f"The host {host} needs a list of its test interfaces, such as 'test_interfaces: [enp1s0]' "
                    "(in an INI inventory: test_interfaces=\"['enp1s0']\")."
                )
    for receiver in groups["receivers"]:
        sender = hostvars[receiver].get("sender")
        if sender not in groups["senders"] or sender == receiver:
            raise InputError(
                f"The receiver {receiver} needs 'sender:' with another host of the group senders "
                f"({', '.join(groups['senders'])}){f', not {sender!r}' if sender else ''}."
            )


def choose_receiver(receivers: list[str], wanted: str | None) -> str:
    if wanted in receivers or (not wanted and len(receivers) == 1):
        return wanted or receivers[0]
    raise InputError(f"A sweep runs on one receiver. Name one of {', '.join(receivers)} with -e sweep_receiver=NAME.")
