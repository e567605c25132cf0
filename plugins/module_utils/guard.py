"""Keep test traffic and test settings off the interfaces that a host depends on."""

from __future__ import annotations

import ipaddress
import os
import re
from typing import Any, Iterator

from .errors import HostError
from .settings import system

_REMEDY = "Name an interface that is cabled to the other test host, has no address, and is used for nothing else."
# Reserved for benchmarks, so no other network is behind such an address.
LAB_NETWORK = ipaddress.ip_network("198.18.0.0/15")


def refuse_unsafe(name: str) -> None:
    """Raise HostError unless the interface exists, and neither SSH, a default route nor an address depends on it."""
    present = sorted(link.name for link in system.path("/sys/class/net").iterdir() if link.is_dir())
    if name not in present:
        others = ", ".join(other for other in present if other != "lo") or "none"
        raise HostError(f"There is no interface {name} on this host; it has {others}. Correct the inventory.")
    if name == "lo":
        raise HostError(f"lo is the loopback interface. {_REMEDY}")
    beneath = _with_lower_links(name)
    for carrier, burden in _carriers():
        if beneath & _with_lower_links(carrier):
            through = "" if carrier == name else f" (it shares a link with {carrier})"
            raise HostError(f"{name} carries {burden}{through}, so it cannot be a test interface. {_REMEDY}")


def _carriers() -> Iterator[tuple[str, str]]:
    """Yield each interface that the host depends on, with the reason."""
    links = system.ip("address")
    for local, peer in _ssh_connections():
        for link in links:
            if any(address.get("local") == local for address in link.get("addr_info", [])):
                yield link["ifname"], "the SSH connection"
        for device in _devices(_routes_between(local, peer)):
            yield device, "the SSH connection"
    for family in ("-4", "-6"):
        for device in _devices(system.ip(family, "route", "show", "table", "all", "default")):
            yield device, "a default route"
    for link in links:
        for address in link.get("addr_info", []):
            if address.get("scope") == "global" and ipaddress.ip_address(address["local"]) not in LAB_NETWORK:
                yield link["ifname"], f"the address {address['local']}"


def _routes_between(local: str, peer: str) -> list[dict[str, Any]]:
    if ipaddress.ip_address(peer).is_link_local:
        return []  # The peer is on the link that owns the local address.
    try:
        return system.ip("route", "get", "fibmatch", peer, "from", local)
    except HostError:
        return []  # A stale connection, which no interface carries any more.


def _devices(routes: list[dict[str, Any]]) -> list[str]:
    return [hop["dev"] for route in routes for hop in route.get("nexthops", [route]) if "dev" in hop]


def _with_lower_links(name: str) -> set[str]:
    """Return an interface and all that it is stacked on: a VLAN's parent, a bond's or a bridge's ports."""
    folder = system.path("/sys/class/net", name)
    lower = [link.name[len("lower_") :] for link in folder.glob("lower_*")]
    if (folder / "upper_ovs-system").exists():
        lower += [link.name[len("lower_") :] for link in folder.glob("upper_ovs-system/lower_*")]
        return {name, *lower}  # Open vSwitch does not tell the kernel which ports form a bridge.
    return {name}.union(*map(_with_lower_links, lower))


def _ssh_connections() -> set[tuple[str, str]]:
    """Return the local and the peer address of our own SSH connection and of any other that sshd holds."""
    pairs = []
    for environment in _ancestors_environments():
        pairs += [(local, peer) for peer, local in re.findall(r"(?:^|\0)SSH_CONNECTION=(\S+) \d+ (\S+)", environment)]
    # A background job has lost its ancestors, and sshd's sockets still tell.
    sockets = system.run("ss", "--no-header", "--tcp", "--numeric", "--processes", "state", "established")
    pairs += re.findall(r'(\S+):\d+ +(\S+):\d+ +users:.*"sshd', sockets)
    return {(_plain_address(local), _plain_address(peer)) for local, peer in pairs}


def _ancestors_environments() -> Iterator[str]:
    """sudo drops SSH_CONNECTION, but the processes above it keep theirs."""
    pid = os.getpid()
    while pid > 1:
        yield system.read(system.path("/proc", pid, "environ")) or ""
        pid = int(system.find(r"PPid:\s+(\d+)", f"/proc/{pid}/status") or 0)


def _plain_address(text: str) -> str:
    address = ipaddress.ip_address(text.partition("%")[0].strip("[]"))
    return str(getattr(address, "ipv4_mapped", None) or address)
