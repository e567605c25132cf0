"""Describe a test interface, and turn the options of module `nic` into its settings."""

from __future__ import annotations

import re
from typing import Any, Mapping

from .errors import HostError
from .settings import cpu, ethtool, link, system
from .settings.knob import Changes, Knob, Settings, Subject, option_of, saved_originals
from .settings.rdma import Rdma

# A Toeplitz key that repeats every 16 bits hashes both directions of a flow alike.
_SYMMETRIC_PATTERN = ("6d", "5a")
# These merge frames, so that no packet count would be right. They are never optional.
_MERGING = ("offloads.gro", "offloads.lro", "offloads.rx-gro-hw")
# Settings that go with an option of another name.
_COMPANIONS = {"queues": ("rss_table", "rdma"), "rss_key": ("steering",)}
# These have no switch for adaptive coalescing: this interval stands for it, and any other turns it off.
_ADAPTIVE_INTERVAL = {"ixgbe": 1, "ixgbevf": 1, "igb": 3, "igc": 3, "e1000e": 3}

_VALUES: dict[str, dict[str, Any]] = {
    "quiet": {"type": "bool"},
    "promiscuous": {"type": "bool"},
    "mtu": {"type": "int"},
    "offloads": {"type": "bool"},
    "pause": {"type": "bool"},
    "queues": {"type": "int"},
    "rss_key": {"type": "str", "no_log": False},
    "hash_fields": {"type": "str", "choices": ["sd", "sdfn"]},
    "ring": {"type": "int"},
    "coalescing": {"type": "dict", "options": {"adaptive": {"type": "bool"}, "usecs": {"type": "int"}}},
}
_MAY_BE_OPTIONAL = ["offloads", "pause", "hash_fields", "ring", "coalescing"]
OPTIONS = {
    **_VALUES,
    "optional": {"type": "list", "elements": "str", "choices": _MAY_BE_OPTIONAL, "default": []},
    "keep": {"type": "list", "elements": "str", "choices": list(_VALUES), "default": []},
}


def read_nic(name: str) -> dict[str, Any]:
    """Return what identifies an interface and how it is set, without counters. Unknown values are None."""
    about = ethtool.describe(name)
    speed = system.read(system.path("/sys/class/net", name, "speed")) or ""
    settings = _subject(name).actual
    return {
        "name": name,
        "driver": about.get("driver") or link.driver(name),
        "firmware": about.get("firmware-version") or None,
        "bus": about.get("bus-info") or None,
        "speed": int(speed) if speed.isdigit() else None,
        "carrier": link.has_carrier(name),
        "mtu": settings["mtu"],
        "settings": settings,
    }


def read_abilities(name: str) -> dict[str, int]:
    """Return the most that an interface supports of each setting, with 0 for what it lacks."""
    queues, ring, rss = ethtool.Queues(name), ethtool.Ring(name), ethtool.Rss(name)
    queues.read()
    ring.read()
    key = rss.read().get("rss_key")
    return {
        "max_queues": queues.maximum,
        "max_ring": ring.maximum,
        "rss_table_size": rss.table_size,
        "rss_key_bytes": len(key.split(":")) if key and rss.takes_key() else 0,
        "always_symmetric": rss.is_always_symmetric,
    }


def wanted_nic(options: Mapping[str, Any]) -> Subject:
    """Read an interface and give it the goal that the options of module `nic` describe."""
    nic = _subject(options["name"])
    wanted = {**_link_settings(options, nic.actual), **_receive_settings(options, nic)}
    optional = {"steering", *(options.get("optional") or [])}
    keep = options.get("keep") or []
    keep = [*keep, *(companion for option in keep for companion in _COMPANIONS.get(option, ()))]
    if _xdp_added_queues(nic, options.get("queues")):
        del wanted["queues.combined"]
        keep.append("queues")
    return nic.want(
        wanted,
        optional=[setting for setting in wanted if option_of(setting) in optional and setting not in _MERGING],
        keep=keep,
    )


def restore_nic(name: str, check_mode: bool = False) -> Changes:
    """Put back all that can be. The link goes down last, since bnxt shows no RSS settings from then on."""
    nic = _subject(name)
    changes = nic.restore(check_mode, keep=["up"])
    if system.installed("ethtool") and not check_mode:
        nic.forget_missing()
    flags = Subject("nic", name, [link.Link(name)])
    changes.add(flags.restore(check_mode, keep=list(_VALUES)))
    if not system.installed("ethtool") and saved_originals("nic", name).keys() - nic.actual.keys():
        changes.not_restored.append(f"{name}: ethtool is not installed, so the settings behind it stay")
    return changes


def is_symmetric(key: str) -> bool:
    octets = key.split(":")
    return octets[2:] == octets[:-2]


def _xdp_added_queues(nic: Subject, queues: int | None) -> bool:
    """While XDP is attached, virtio-net counts a transmit queue for each CPU among its combined ones."""
    if not queues or link.driver(nic.name) != "virtio_net":
        return False
    return nic.actual.get("queues.combined") == queues + cpu.possible_count() and link.has_driver_xdp(nic.name)


def _subject(name: str) -> Subject:
    knobs: list[Knob] = [link.Ipv6(name), link.Link(name)]
    if system.installed("ethtool"):
        # Whatever may reset the NIC comes before the RSS settings, which a reset may lose.
        kinds = (ethtool.Features, ethtool.Pause, ethtool.Queues, Rdma, ethtool.Ring, ethtool.Coalescing)
        knobs += [kind(name) for kind in (*kinds, ethtool.Rss)]
        knobs += [ethtool.HashFields(name, flow_type) for flow_type in ethtool.FLOW_TYPES]
    return Subject("nic", name, knobs)


def _parts(option: str, actual: Settings, value: Any) -> Settings:
    """Give one value to every part of an option that the NIC has."""
    return {setting: value for setting in actual if option_of(setting) == option}


def _link_settings(options: Mapping[str, Any], actual: Settings) -> Settings:
    wanted: Settings = {"up": True}
    for option in ("mtu", "promiscuous"):
        if options.get(option) is not None:
            wanted[option] = options[option]
    if options.get("quiet"):
        wanted.update(_parts("quiet", actual, False))
    for option in ("offloads", "pause"):
        if options.get(option) is False:
            wanted.update(_parts(option, actual, False))
    return wanted


def _receive_settings(options: Mapping[str, Any], nic: Subject) -> Settings:
    wanted: Settings = {}
    queues = options.get("queues")
    if queues:
        # A NIC that cannot count its queues has one.
        wanted.update(_parts("queues", nic.actual, queues) or ({"queues": queues} if queues > 1 else {}))
        wanted.update(_parts("rss_table", nic.actual, f"equal {queues}"))
        if nic.original("rdma"):
            wanted.update(_parts("rdma", nic.actual, True))
    if options.get("rss_key"):
        wanted.update(_rss_key(options["rss_key"], nic))
        wanted.update(_parts("steering", nic.actual, True))
    if options.get("hash_fields"):
        wanted.update({f"hash_fields.{flow_type}": options["hash_fields"] for flow_type in ethtool.FLOW_TYPES})
    if options.get("ring"):
        wanted["ring.rx"] = options["ring"]
    if options.get("coalescing"):
        wanted.update(_coalescing(options["coalescing"], link.driver(nic.name)))
    return wanted


def _coalescing(asked: Mapping[str, Any], driver: str | None) -> Settings:
    adaptive, usecs = asked.get("adaptive"), asked.get("usecs")
    if driver in _ADAPTIVE_INTERVAL and (adaptive or usecs is not None):
        adaptive, usecs = None, _ADAPTIVE_INTERVAL[driver] if adaptive else usecs
    elif driver == "mlx5_core" and adaptive:
        # It takes no interval while it adapts, and forgets the one that it had.
        return {"coalescing.adaptive-rx": True, "coalescing.rx-usecs": None}
    parts = {"coalescing.adaptive-rx": adaptive, "coalescing.rx-usecs": usecs}
    return {setting: value for setting, value in parts.items() if value is not None}


def _rss_key(choice: str, nic: Subject) -> Settings:
    if "rss_key" not in nic.actual:
        return {"rss_key": choice}
    length = len(nic.actual["rss_key"].split(":"))
    if choice == "driver":
        if is_symmetric(nic.original("rss_key")):
            raise HostError(
                f"{nic.name} had a symmetric RSS key before suribench touched it, so the driver's key is unknown. "
                "Remove whatever sets that key, run playbooks/restore.yml and reboot."
            )
        return {"rss_key": nic.original("rss_key")}
    if choice != "symmetric":
        key = choice.lower()
    elif any(isinstance(knob, ethtool.Rss) and knob.is_always_symmetric for knob in nic.knobs):
        # On top of the NIC's own symmetry, a key that repeats would load the queues unevenly.
        key = nic.original("rss_key")
    else:
        key = ":".join((_SYMMETRIC_PATTERN * length)[:length])
    if not re.fullmatch(":".join(["[0-9a-f]{2}"] * length), key):
        raise HostError(f"The RSS key of {nic.name} must be symmetric, driver, or {length} bytes such as 6d:5a:...")
    # Only Toeplitz uses the key.
    return {"rss_key": key, **({"rss_key.function": "toeplitz"} if "rss_key.function" in nic.actual else {})}
