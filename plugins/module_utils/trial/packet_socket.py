"""A packet socket that hears one sender only."""

from __future__ import annotations

import ctypes
import socket
import struct

ETH_P_ALL = 3
SO_ATTACH_FILTER, SOL_PACKET, PACKET_STATISTICS = 26, 263, 6
LOAD_WORD, LOAD_HALF, JUMP_IF_EQUAL, RETURN = 0x20, 0x28, 0x15, 0x06


def listen(interface: str, source_mac: str) -> socket.socket:
    high, low = struct.unpack("!HI", bytes.fromhex(source_mac.replace(":", "")))
    program = [
        (LOAD_WORD, 0, 0, 8),
        (JUMP_IF_EQUAL, 0, 3, low),
        (LOAD_HALF, 0, 0, 6),
        (JUMP_IF_EQUAL, 0, 1, high),
        (RETURN, 0, 0, 0xFFFF),
        (RETURN, 0, 0, 0),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    # Protocol 0 hears nothing until the filter is in place.
    listener = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
    listener.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, struct.pack("HP", len(program), ctypes.addressof(code)))
    listener.bind((interface, ETH_P_ALL))
    return listener


def heard(listener: socket.socket) -> int:
    """The number of frames since the last call, including those for which the socket had no room."""
    return struct.unpack("II", listener.getsockopt(SOL_PACKET, PACKET_STATISTICS, 8))[0]
