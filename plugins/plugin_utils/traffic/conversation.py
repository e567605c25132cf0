"""Build the frames of well-formed TCP and UDP conversations over IPv4."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

from ...module_utils import frames
from .dice import Dice
from .layers import find_packets
from .normalise import mend_checksums

CLIENT, SERVER = 0, 1
# Who speaks, and what they say.
Turn = tuple[int, bytes]

_FIN, _SYN, _PUSH, _ACK = 1, 2, 8, 16
_SEGMENT_BYTES = 1460
_SYN_OPTIONS = struct.pack("!BBH4B", 2, 4, _SEGMENT_BYTES, 1, 3, 3, 7)  # segment size, window scale


class Endpoint(NamedTuple):
    address: bytes
    port: int


def udp_frames(ends: tuple[Endpoint, Endpoint], turns: Iterable[Turn], dice: Dice) -> list[bytes]:
    result = []
    for side, data in turns:
        # A checksum of 0 would mean "none", and stay so.
        header = struct.pack("!HHHH", ends[side].port, ends[1 - side].port, 8 + len(data), 1)
        result.append(_frame(ends[side], ends[1 - side], frames.UDP, header + data, dice))
    return result


def tcp_frames(ends: tuple[Endpoint, Endpoint], turns: Iterable[Turn], dice: Dice) -> list[bytes]:
    """Open, exchange the turns with every second segment acknowledged, and close."""
    sequence = [dice.between(1, 2**31), dice.between(1, 2**31)]
    result = []

    def send(side: int, flags: int, data: bytes = b"") -> None:
        options = _SYN_OPTIONS if flags & _SYN else b""
        header = struct.pack(
            "!HHIIBBH4x",
            ends[side].port,
            ends[1 - side].port,
            sequence[side],
            sequence[1 - side] if flags & _ACK else 0,
            (20 + len(options)) << 2,
            flags,
            64240 if flags & _SYN else 2048,
        )
        sequence[side] += len(data) + bool(flags & (_SYN | _FIN))
        result.append(_frame(ends[side], ends[1 - side], frames.TCP, header + options + data, dice))

    send(CLIENT, _SYN)
    send(SERVER, _SYN | _ACK)
    send(CLIENT, _ACK)
    for side, data in turns:
        for number, start in enumerate(range(0, len(data), _SEGMENT_BYTES)):
            last = start + _SEGMENT_BYTES >= len(data)
            send(side, _ACK | _PUSH if last else _ACK, data[start : start + _SEGMENT_BYTES])
            if number % 2 and not last:
                send(1 - side, _ACK)
    send(CLIENT, _FIN | _ACK)
    send(SERVER, _FIN | _ACK)
    send(CLIENT, _ACK)
    return result


def _frame(source: Endpoint, destination: Endpoint, protocol: int, payload: bytes, dice: Dice) -> bytes:
    header = struct.pack("!HBxH2sHBB2x", frames.IPV4, 0x45, 20 + len(payload), dice.noise(2), 0x4000, 64, protocol)
    # Padded as a NIC would, so that hardware and virtual links count the same bytes.
    frame = bytearray((frames.MAC_HEADER + header + source.address + destination.address + payload).ljust(60, b"\0"))
    mend_checksums(frame, find_packets(frame)[0])
    return bytes(frame)
