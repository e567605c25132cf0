"""Refuse a test interface that netplan, systemd-networkd or NetworkManager would configure or send on.

The guard sees only addresses, and a DHCP client that gets no answer has none.
"""

from __future__ import annotations

import re
from pathlib import PurePath

from .errors import HostError
from .settings import system

_NO = ("no", "false", "off", "0", "none")
_NETWORKD_FOLDERS = ("/usr/lib/systemd/network", "/run/systemd/network", "/etc/systemd/network")
_NM_UNMANAGED = "10"


def refuse_managed(name: str) -> None:
    if file := _talkative_network_file(name):
        remedy = (
            "Take it out of the files in /etc/netplan, also where a pattern matches it, and run `netplan apply`."
            if "netplan" in PurePath(file).name
            else f"Add a file that sorts before it, matches only {name} and has Unmanaged=yes under [Link]. "
            "Then run `systemctl restart systemd-networkd`."
        )
        raise HostError(f"systemd-networkd manages {name} by {file}, and would send DHCP or IPv6 on it. {remedy}")
    if system.installed("nmcli"):
        state = system.ask("nmcli", "--get-values", "GENERAL.STATE", "device", "show", name).split()
        if state and state[0] != _NM_UNMANAGED:
            raise HostError(
                f"NetworkManager manages {name}, and would send DHCP or IPv6 on it. Write "
                f"unmanaged-devices=interface-name:{name} under [keyfile] in /etc/NetworkManager/conf.d/test-nic.conf, "
                "and run `systemctl reload NetworkManager`."
            )


def _talkative_network_file(name: str) -> str | None:
    """Return networkd's file for the interface, unless there is none or it leaves the interface silent."""
    state = f"/run/systemd/netif/links/{system.read(system.path('/sys/class/net', name, 'ifindex'))}"
    file = system.find(r"NETWORK_FILE=(.+)", state)
    # The state outlives a networkd that was stopped.
    if not file or not system.ask("systemctl", "is-active", "systemd-networkd"):
        return None
    drop_ins = {
        drop_in.name: drop_in
        for folder in _NETWORKD_FOLDERS
        for drop_in in system.path(folder, f"{PurePath(file).name}.d").glob("*.conf")
    }
    parts = [system.path(file), *(drop_ins[base_name] for base_name in sorted(drop_ins))]
    text = "\n".join(system.read(part) or "" for part in parts)
    settings = {"DHCP": "no", "LinkLocalAddressing": "ipv6"}
    settings.update(re.findall(r"^\s*(DHCP|LinkLocalAddressing) *= *(\S+)", text, re.MULTILINE))
    return None if all(value.lower() in _NO for value in settings.values()) else file
