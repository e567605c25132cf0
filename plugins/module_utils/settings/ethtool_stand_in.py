"""Answer the queries that planning puts to ethtool, on a host that lacks it and may not be changed.

This asks the kernel as ethtool does, by the structures of linux/ethtool.h, and prints ethtool's words, so that one set
of parsers serves both. It can set nothing.
"""

from __future__ import annotations

import array
import fcntl
import os
import socket
import struct
from typing import Callable

from ..errors import HostError

_SIOCETHTOOL = 0x8946
_IFREQ_BYTES = 40
_GDRVINFO, _GCOALESCE, _GRINGPARAM, _GRXFH, _GCHANNELS, _GRSSH = 0x03, 0x0E, 0x10, 0x29, 0x3C, 0x46
_FLOW_TYPES = {"tcp4": 1, "udp4": 2, "tcp6": 5, "udp6": 6}
# Each by the number of its bit.
_HASH_FIELDS = {
    1: "L2DA",
    2: "VLAN tag",
    3: "L3 proto",
    4: "IP SA",
    5: "IP DA",
    6: "L4 bytes 0 & 1",
    7: "L4 bytes 2 & 3",
}
_HASH_FUNCTIONS = {0: "toeplitz", 1: "xor", 2: "crc32"}
_TRANSFORMATIONS = {0: "symmetric-xor", 1: "symmetric-or-xor"}


def answer(flag: str, name: str, *words: str) -> str:
    """Raise HostError where ethtool would fail, and for what this does not know."""
    if flag not in _QUERIES:
        raise HostError(f"`ethtool {flag}` needs ethtool. Run playbooks/provision.yml on this host.")
    try:
        return "".join(f"{line}\n" for line in _QUERIES[flag](name, *words))
    except OSError as error:
        raise HostError(f"`ethtool {flag} {name}` would say: {error.strerror}") from error


def _ask(name: str, layout: str, *leading: int) -> tuple:
    """Send a structure that starts with these numbers, the command first. Return its fields as the kernel set them."""
    data = array.array("B", struct.pack(f"={len(leading)}I", *leading).ljust(struct.calcsize(layout), b"\0"))
    request = struct.pack("16sP", os.fsencode(name), data.buffer_info()[0]).ljust(_IFREQ_BYTES, b"\0")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        fcntl.ioctl(handle, _SIOCETHTOOL, request)
    return struct.unpack(layout, data.tobytes())[1:]


def _driver(name: str) -> list[str]:
    fields = zip(("driver", "version", "firmware-version", "bus-info"), _ask(name, "=I32s32s32s32s64x", _GDRVINFO))
    return [f"{label}: " + value.partition(b"\0")[0].decode(errors="replace") for label, value in fields]


def _limits_and_values(name: str, command: int, labels: tuple[str, ...]) -> list[str]:
    lines = [f"{label}:\t{number}" for label, number in zip(labels * 2, _ask(name, "=9I", command))]
    return ["Pre-set maximums:", *lines[: len(labels)], "Current hardware settings:", *lines[len(labels) :]]


def _coalescing(name: str) -> list[str]:
    usecs, stats_usecs, *adaptive = _ask(name, "=II28xIII44x", _GCOALESCE)
    rx, tx = ("on" if value else "off" for value in adaptive)
    return [f"Adaptive RX: {rx}  TX: {tx}", f"stats-block-usecs: {stats_usecs}", f"rx-usecs: {usecs}"]


def _rss(name: str) -> list[str]:
    entries, key_bytes = _ask(name, "=I4xII8x", _GRSSH)
    function, transformation, *table, key = _ask(
        name, f"=I12xBB6x{entries}I{key_bytes}s", _GRSSH, 0, entries, key_bytes
    )
    return [
        *(f"{at:5}: " + " ".join(f"{queue:5}" for queue in table[at : at + 8]) for at in range(0, entries, 8)),
        "RSS hash key:",
        key.hex(":") or "Operation not supported",
        "RSS hash function:",
        *_switches(_HASH_FUNCTIONS, function),
        "RSS input transformation:",
        *_switches(_TRANSFORMATIONS, transformation),
    ]


def _switches(names: dict[int, str], bits: int) -> list[str]:
    return [f"    {name}: {'on' if bits >> bit & 1 else 'off'}" for bit, name in names.items()]


def _hash_fields(name: str, _topic: str, flow_type: str) -> list[str]:
    (bits,) = _ask(name, "=I4xQ176x", _GRXFH, _FLOW_TYPES[flow_type])
    return [field for bit, field in _HASH_FIELDS.items() if bits >> bit & 1]


_QUERIES: dict[str, Callable[..., list[str]]] = {
    "-i": _driver,
    "-l": lambda name: _limits_and_values(name, _GCHANNELS, ("RX", "TX", "Other", "Combined")),
    "-g": lambda name: _limits_and_values(name, _GRINGPARAM, ("RX", "RX Mini", "RX Jumbo", "TX")),
    "-c": _coalescing,
    "-x": _rss,
    "-n": _hash_fields,
}
