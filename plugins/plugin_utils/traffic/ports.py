"""New client ports for two hosts that have used up their addresses and must reuse them."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from ...module_utils.frames import TCP, UDP
from .layers import Frame, Packet

# Systems choose clients' ports from here up, and rules seldom name one.
LOWEST, END = 10_000, 65_536


class Ports(NamedTuple):
    """In round N from 1 on, a pair's `used` ports become the Nth block of as many, counted from `first`."""

    first: int
    used: int
    rounds: int
    # Whether it has any TCP, or a datagram with a client's port.
    has_connections: int


class ClientPorts:
    def __init__(self) -> None:
        self._numbers: dict[bytes, dict[int, int]] = defaultdict(dict)
        self._immovable: set[bytes] = set()

    def find(self, frame: Frame, packet: Packet, pair: bytes) -> tuple[int, int]:
        """How far behind the addresses the client's port lies, and its number in the pair; zeros if there is none."""
        at = packet.payload
        if packet.protocol not in (TCP, UDP) or packet.skipped or at + 4 > len(frame):
            return 0, 0
        source, destination = frame[at] << 8 | frame[at + 1], frame[at + 2] << 8 | frame[at + 3]
        if (port := max(source, destination)) < LOWEST or source == destination:
            if packet.protocol == TCP:
                self._immovable.add(_either_way(pair))
            return 0, 0
        numbers = self._numbers[_either_way(pair)]
        return at + 2 * (port == destination) - packet.addresses, numbers.setdefault(port, len(numbers))

    def of(self, pair: bytes) -> Ports:
        used = self._numbers.get(key := _either_way(pair))
        if not used or key in self._immovable:
            return Ports(0, 0, 1, int(key in self._immovable))
        room, first = max((end - start - 1, start + 1) for start, end in pairwise([LOWEST - 1, *sorted(used), END]))
        return Ports(first, len(used), 1 + room // len(used), 1)


def _either_way(pair: bytes) -> bytes:
    return min(pair, pair[len(pair) // 2 :] + pair[: len(pair) // 2])
