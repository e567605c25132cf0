"""Give each copy of a trace addresses of its own, without changing what the sensor makes of them.

Networks either nest or lie apart, so the smallest one around a host is a zone in which every address means the same to
the sensor. Each host gets a run of free addresses in its zone, and takes the next of them in each copy. Two hosts that
talk come back to their own addresses after different numbers of copies, so that as a pair they last for the product.
"""

from __future__ import annotations

import ipaddress
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import lcm
from typing import NamedTuple

# A half-open range on one number line, on which IPv6 follows IPv4.
Range = tuple[int, int]
_IPV6_BASE = 1 << 128

# These addresses have a meaning, and are never moved: unspecified, multicast, broadcast.
_FIXED = ("0.0.0.0/8", "224.0.0.0/4", "255.255.255.255/32", "::/128", "ff00::/8")
_BLOCKS = (
    *("198.18.0.0/16", "198.19.0.0/16", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"),
    *("127.0.0.0/8", "fe80::/10", "fc00::/7", "0.0.0.0/0", "::/0"),
)
# A zone that holds one of these moves its hosts there. The space is nobody's, and so on no reputation list.
_UNUSED = ("240.0.0.0/4", "2001:2::/48")
# Among the named networks, this stands for rules that ask where an address lies. A host then keeps to its neighbours.
GEOIP, _NEIGHBOURS = "geoip", {4: 24, 16: 48}
_LONGEST_RUN, _PERIODS_TRIED = 1 << 24, 50


def _range(cidr: str) -> Range:
    network = ipaddress.ip_network(cidr.strip().removeprefix("!"), strict=False)
    start = number(network.network_address.packed)
    return start, start + network.num_addresses


def number(address: bytes) -> int:
    return int.from_bytes(address) + (_IPV6_BASE if len(address) == 16 else 0)


def address(host: int) -> bytes:
    return host.to_bytes(4) if host < _IPV6_BASE else (host - _IPV6_BASE).to_bytes(16)


def split_pair(pair: bytes) -> tuple[int, int]:
    """Part a source and a destination, as they lie side by side in an IP header."""
    return number(pair[: len(pair) // 2]), number(pair[len(pair) // 2 :])


def any_at_home(hosts: Iterable[int], home_net: Sequence[str]) -> bool:
    """`home_net` has CIDRs, `!CIDR` and `any`. Exclusions alone are taken from everything, as in Suricata."""
    included = [entry for entry in home_net if not entry.startswith("!")]
    inside = [_range(cidr) for cidr in (("0.0.0.0/0", "::/0") if not included or "any" in included else included)]
    outside = [_range(entry) for entry in home_net if entry.startswith("!")]
    return any(_within(host, inside) and not _within(host, outside) for host in hosts)


def _within(host: int, ranges: Iterable[Range]) -> bool:
    return any(start <= host < end for start, end in ranges)


class Move(NamedTuple):
    """In copy N a host has its own address if `period` divides N, and otherwise `first` plus the remainder less 1."""

    first: int
    period: int


class _Member(NamedTuple):
    host: int
    zone: Range


class _Networks:
    def __init__(self, cidrs: Iterable[str]) -> None:
        self.ranges = sorted({_range(cidr) for cidr in cidrs if cidr != "any"})
        self._known, self._sizes = set(self.ranges), sorted({end - start for start, end in self.ranges})

    def zone(self, host: int) -> Range:
        around = ((host - host % size, host - host % size + size) for size in self._sizes)
        return next(zone for zone in around if zone in self._known)

    def inside(self, zone: Range) -> list[Range]:
        near = self.ranges[bisect_left(self.ranges, (zone[0], 0)) : bisect_left(self.ranges, (zone[1], 0))]
        return [other for other in near if other[1] <= zone[1] and other != zone]


class AddressPlan:
    """`named` are further networks that the sensor tells apart."""

    def __init__(self, pairs: Sequence[bytes], home_net: Sequence[str], named: Sequence[str] = ()) -> None:
        cidrs = {*_FIXED, *_BLOCKS, *home_net, *named} - {GEOIP}
        if GEOIP in named:
            hosts = (ipaddress.ip_address(address(host)) for pair in pairs for host in split_pair(pair))
            cidrs.update(f"{host}/{_NEIGHBOURS[len(host.packed)]}" for host in hosts if host.is_global)
        self._networks, self._fixed = _Networks(cidrs), [_range(cidr) for cidr in _FIXED]
        self._pairs = {
            pair: tuple(_Member(host, self._networks.zone(host)) for host in split_pair(pair)) for pair in pairs
        }
        self._moves = _choose_periods(self._runs(), self._pairs.values())

    def moves(self, pair: bytes) -> list[Move]:
        return [self._moves[member] for member in self._pairs[pair]]

    def period(self, pair: bytes) -> int:
        """The number of copies in which a pair's flows are all distinct."""
        return lcm(*(move.period for move in self.moves(pair)))

    def is_unicast(self, pair: bytes) -> bool:
        return not any(_within(member.host, self._fixed) for member in self._pairs[pair])

    def _runs(self) -> dict[_Member, Move]:
        members = sorted({member for pair in self._pairs.values() for member in pair})
        hosts, moves = [member.host for member in members], {member: Move(member.host, 1) for member in members}
        by_zone = defaultdict(list)
        for member in members:
            if not _within(member.host, self._fixed):
                by_zone[member.zone].append(member)
        for zone, movers in by_zone.items():
            used = [(host, host + 1) for host in hosts[bisect_left(hosts, zone[0]) : bisect_left(hosts, zone[1])]]
            gaps = _gaps(zone, [*self._networks.inside(zone), *used])
            if length := _longest_run(gaps, len(movers)):
                firsts = (first for start, end in gaps for first in range(start, end - length + 1, length))
                moves.update({member: Move(first, length + 1) for member, first in zip(movers, firsts, strict=False)})
        return moves


def _gaps(zone: Range, taken: list[Range]) -> list[Range]:
    """The free ranges of a zone. Within each, only the last 32 bits of an address change."""
    for start, end in map(_range, _UNUSED):
        if zone[0] <= start and end <= zone[1] and not any(low <= start and end <= high for low, high in taken):
            zone = start, end
    gaps: list[Range] = []
    at = zone[0]
    for start, end in sorted([*taken, (zone[1], zone[1])]):
        gaps += _words(at, min(start, zone[1]))
        at = max(at, end)
    return gaps


def _words(start: int, end: int) -> Iterator[Range]:
    boundary = ((start >> 32) + 1) << 32
    parts = (start, min(end, boundary)), (boundary, min(end, boundary + (1 << 32)))
    return (part for part in parts if part[0] < part[1])


def _longest_run(gaps: list[Range], hosts: int) -> int:
    """How many addresses in a row each host can have."""
    sizes = [end - start for start, end in gaps]
    lengths = range(1, _LONGEST_RUN)
    return bisect_left(lengths, True, key=lambda length: sum(size // length for size in sizes) < hosts)


def _choose_periods(runs: dict[_Member, Move], pairs: Iterable[tuple[_Member, ...]]) -> dict[_Member, Move]:
    """Shorten runs so that the periods of two hosts that talk have no common factor. The tightest choose first."""
    partners = defaultdict(set)
    for one, other in pairs:
        partners[one].add(other)
        partners[other].add(one)
    chosen: dict[_Member, Move] = {}
    for member, (first, longest) in sorted(runs.items(), key=lambda item: item[1].period):
        others = {chosen[partner].period for partner in partners[member] if partner in chosen} or {1}
        best, most = longest, 0
        for period in range(longest, max(0, longest - _PERIODS_TRIED), -1):
            if period * min(others) <= most:
                break
            if (lasts := min(lcm(period, other) for other in others)) > most:
                best, most = period, lasts
        chosen[member] = Move(first, best)
    return chosen
