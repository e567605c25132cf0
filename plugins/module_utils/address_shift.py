"""Give each copy of a trace addresses of its own, without changing what the rules make of them.

An address belongs to a zone: its block of the address space, on its side of home_net. A zone with
n hosts hands its free addresses out n at a time, so two hosts never meet, within a copy or across
copies. A zone that runs out starts again; a flow is still new while its other end is.
"""

from __future__ import annotations

import ipaddress
from bisect import bisect_right
from math import gcd
from typing import Iterable, List, Sequence, Tuple

# Half-open ranges on one number line, on which IPv6 follows IPv4.
Ranges = List[Tuple[int, int]]
_IPV6_BASE = 1 << 32

# These mean something as they are: unspecified, loopback, multicast, broadcast.
_FIXED = ("0.0.0.0/8", "127.0.0.0/8", "224.0.0.0/4", "255.255.255.255/32", "::/127", "ff00::/8")
# An address goes to the first block that holds it. The two catch-alls begin with space that is
# nobody's, so that a shifted host does not land on a reputation list.
_BLOCKS = (
    ("198.18.0.0/16",),
    ("198.19.0.0/16",),
    ("10.0.0.0/8",),
    ("172.16.0.0/12",),
    ("192.168.0.0/16",),
    ("169.254.0.0/16",),
    ("fe80::/10",),
    ("fc00::/7",),
    ("240.0.0.0/4", "0.0.0.0/0"),
    ("2001:2::/48", "::/0"),
)


def _number(address: bytes) -> int:
    return int.from_bytes(address, "big") + (_IPV6_BASE if len(address) == 16 else 0)


def _address(number: int) -> bytes:
    return number.to_bytes(4, "big") if number < _IPV6_BASE else (number - _IPV6_BASE).to_bytes(16, "big")


def _without(ranges: Ranges, holes: Ranges) -> Ranges:
    for start, end in holes:
        parts = [part for low, high in ranges for part in ((low, min(high, start)), (max(low, end), high))]
        ranges = [(low, high) for low, high in parts if low < high]
    return ranges


def _ranges(cidrs: Iterable[str]) -> Ranges:
    ranges: Ranges = []
    for cidr in cidrs:
        network = ipaddress.ip_network(cidr.strip(), strict=False)
        start = _number(network.network_address.packed)
        ranges += _without([(start, start + network.num_addresses)], ranges)
    return ranges


def home_ranges(home_net: Sequence[str]) -> Ranges:
    """Read CIDRs, `!CIDR` and `any`. Exclusions alone are taken from everything, as in Suricata."""
    included = [entry for entry in home_net if not entry.startswith("!")]
    if not included or "any" in included:
        included = ["0.0.0.0/0", "::/0"]
    return sorted(_without(_ranges(included), _ranges(entry[1:] for entry in home_net if entry.startswith("!"))))


def split_pair(pair: bytes) -> tuple[bytes, bytes]:
    """Part a source and a destination, as they lie side by side in an IP header."""
    return pair[: len(pair) // 2], pair[len(pair) // 2 :]


class _Zone:
    def __init__(self, ranges: Ranges, numbers: list[int]) -> None:
        self.hosts: list[bytes] = []
        self._starts = [low for low, __ in ranges]
        self._ranks: list[int] = []
        self._free_before: list[int] = []
        size = 0
        for low, high in ranges:
            self._ranks.append(size)
            for number in numbers[bisect_right(numbers, low - 1) : bisect_right(numbers, high - 1)]:
                self._free_before.append(size + number - low - len(self.hosts))
                self.hosts.append(_address(number))
            size += high - low
        self.period = size // len(self.hosts) if self.hosts else 1

    def shifted(self, copy: int) -> list[bytes]:
        turn = copy % self.period
        if turn == 0:
            return self.hosts
        return [self._free(index) for index in range((turn - 1) * len(self.hosts), turn * len(self.hosts))]

    def _free(self, index: int) -> bytes:
        rank = index + bisect_right(self._free_before, index)
        part = bisect_right(self._ranks, rank) - 1
        return _address(self._starts[part] + rank - self._ranks[part])


class AddressShift:
    """The addresses of every copy of a trace whose packets run between the given pairs."""

    def __init__(self, pairs: Iterable[bytes], home_net: Sequence[str]) -> None:
        self._pairs = [split_pair(pair) for pair in pairs]
        self._numbers = sorted({_number(host) for pair in self._pairs for host in pair})
        self._home = home_ranges(home_net)
        self._zones: list[_Zone] = []
        taken = _ranges(_FIXED)
        for cidrs in _BLOCKS:
            block = _without(_ranges(cidrs), taken)
            outside = _without(block, self._home)
            self._zones += [_Zone(outside, self._numbers), _Zone(_without(block, outside), self._numbers)]
            taken += block

    def hosts_at_home(self) -> int:
        return len(_Zone(self._home, self._numbers).hosts)

    def capacity(self) -> int:
        """Count the copies that share no flow. Packets between two fixed addresses, such as DHCP's, do not count."""
        period = {host: zone.period for zone in self._zones for host in zone.hosts}
        ends = {(period.get(a, 1), period.get(b, 1)) for a, b in self._pairs if a in period or b in period}
        return min((a * b // gcd(a, b) for a, b in ends), default=1)

    def pairs(self, copy: int) -> list[bytes]:
        """Return the pairs, in the order given, as they are in one copy. Copy 0 is the trace itself."""
        moved = {old: new for zone in self._zones for old, new in zip(zone.hosts, zone.shifted(copy))}
        return [moved.get(a, a) + moved.get(b, b) for a, b in self._pairs]
