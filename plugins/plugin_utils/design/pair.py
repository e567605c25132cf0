"""The receivers of a sweep and their senders, from the inventory."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..cables import Cable, lay_cables
from ..controller import COLLECTION
from ..errors import InputError

HostVars = Mapping[str, Mapping[str, Any]]
SIDES = ("receivers", "senders")


def senders_of(receiver: str, hostvars: HostVars) -> list[str]:
    named = hostvars[receiver].get("sender")
    return [str(name) for name in (named if isinstance(named, list) else [named]) if name]


def cables_of(receiver: str, hostvars: HostVars) -> list[Cable]:
    senders = {sender: hostvars[sender]["test_interfaces"] for sender in senders_of(receiver, hostvars)}
    return lay_cables(hostvars[receiver]["test_interfaces"], senders)


def check_hosts(groups: Mapping[str, list[str]], hostvars: HostVars) -> None:
    """Check what provisioning needs. One side will do, unless other hosts suggest a mistyped group name."""
    hosts = [host for side in SIDES for host in groups.get(side, [])]
    if not hosts or set(groups.get("all", [])) - {*hosts, "localhost"}:
        _require_both_sides(groups)
    for host in hosts:
        names = hostvars[host].get("test_interfaces")
        if not isinstance(names, list) or not names or not all(isinstance(name, str) for name in names):
            raise InputError(
                f"The host {host} needs a list of its test interfaces, such as 'test_interfaces: [enp1s0]' "
                "(in an INI inventory: test_interfaces=\"['enp1s0']\")."
            )


def _require_both_sides(groups: Mapping[str, list[str]]) -> None:
    for side in SIDES:
        if not groups.get(side):
            others = [name for name, hosts in groups.items() if hosts and name not in ("all", "ungrouped")]
            raise InputError(
                f"The inventory has no host in the group '{side}' (its groups: {', '.join(others) or 'none'}). "
                f"For an example, see {COLLECTION / 'inventory/hardware/hosts.yml'}."
            )


def check_inventory(groups: Mapping[str, list[str]], hostvars: HostVars) -> None:
    """Check that the inventory has all that measuring needs."""
    _require_both_sides(groups)
    check_hosts(groups, hostvars)
    for receiver in groups["receivers"]:
        senders = senders_of(receiver, hostvars)
        wrong = [sender for sender in senders if sender not in groups["senders"] or sender == receiver]
        if wrong or not senders:
            raise InputError(
                f"The receiver {receiver} needs 'sender:' with another host of the group senders "
                f"({', '.join(groups['senders'])}){f', not {wrong[0]!r}' if wrong else ''}."
            )


def choose_pairs(receivers: list[str], wanted: list[str], hostvars: HostVars) -> dict[str, list[str]]:
    """From each receiver that takes part to its senders."""
    names = [name for text in wanted for name in re.findall(r"[^,\s]+", text)]
    remedy = f"Name one of {', '.join(receivers)} with -e sweep_receiver=NAME."
    if unknown := [name for name in names if name not in receivers]:
        raise InputError(f"The inventory has no receiver '{unknown[0]}'. {remedy}")
    pairs = {receiver: senders_of(receiver, hostvars) for receiver in receivers if receiver in names or not names}
    hosts = [host for receiver, senders in pairs.items() for host in (receiver, *senders)]
    if twice := [host for host in hosts if hosts.count(host) > 1]:
        raise InputError(f"{twice[0]} is named twice in the pairs, and can do one job at a time. {remedy}")
    return pairs


def hosts_in_use(receiver: str, hostvars: HostVars, nics: int, *, only_one: bool = False) -> dict[str, list[str]]:
    """The receiver's first test interfaces, then those of each sender that lead to them."""
    used = {receiver: list(hostvars[receiver]["test_interfaces"][:nics])}
    for cable in cables_of(receiver, hostvars):
        if cable.target in used[receiver]:
            used.setdefault(cable.sender, []).append(cable.source)
    if only_one and len(used) > 2 and len(used[receiver]) > 1:
        raise InputError(f"A search takes one sender, and with nics: {nics} {receiver} has several. Lower nics.")
    return dict(list(used.items())[:2]) if only_one else used
