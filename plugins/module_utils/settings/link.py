"""An interface's settings that need no ethtool."""

from __future__ import annotations

from . import system
from .knob import Knob, Settings

# 10GBASE-T takes up to ten seconds to train.
LINK_DEADLINE_S = 15


class Link(Knob):
    """Flags and MTU, in one call, so that the interface is quiet by the time it comes up."""

    def __init__(self, name: str) -> None:
        self.name = name

    def read(self) -> Settings:
        # Unlike sysfs, `ip` leaves out the promiscuity that a running capture adds.
        link = system.ip("link", "show", "dev", self.name)[0]
        return {
            "up": "UP" in link["flags"],
            "mtu": link["mtu"],
            "promiscuous": "PROMISC" in link["flags"],
            "quiet.arp": "NOARP" not in link["flags"],
            "quiet.multicast": "MULTICAST" in link["flags"],
        }

    def write(self, changes: Settings) -> None:
        switches = {"promiscuous": "promisc", "quiet.arp": "arp", "quiet.multicast": "multicast"}
        words = []
        for setting, value in changes.items():
            if setting == "up":
                words += ["up" if value else "down"]
            elif setting == "mtu":
                words += ["mtu", value]
            else:
                words += [switches[setting], "on" if value else "off"]
        system.run("ip", "link", "set", "dev", self.name, *words)


def driver(name: str) -> str | None:
    """Return the driver of the hardware behind an interface, or None for a virtual one."""
    bound = system.path("/sys/class/net", name, "device/driver")
    return bound.resolve().name if bound.exists() else None


def has_carrier(name: str) -> bool:
    return system.read(system.path("/sys/class/net", name, "carrier")) == "1"


def has_driver_xdp(name: str) -> bool:
    """Tell whether an XDP program is attached in driver mode."""
    driver_mode = 1
    return system.ip("link", "show", "dev", name)[0].get("xdp", {}).get("mode") == driver_mode


class Ipv6(Knob):
    """With IPv6 on, an interface sends solicitations and listener reports of its own accord."""

    def __init__(self, name: str) -> None:
        self.switch = system.path("/proc/sys/net/ipv6/conf", name, "disable_ipv6")

    def read(self) -> Settings:
        disabled = system.read(self.switch)
        return {} if disabled is None else {"quiet.ipv6": disabled == "0"}

    def write(self, changes: Settings) -> None:
        system.write(self.switch, int(not changes["quiet.ipv6"]))
