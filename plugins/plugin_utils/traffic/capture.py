"""Read the packets of a pcap or pcapng file, gzipped or not, one at a time."""

import gzip
import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

MOST_BYTES = 64 << 30
_SAMPLE_BYTES = 1 << 30

# Microseconds (None if the format gives none), link type, length on the wire, captured bytes.
Record = tuple[int | None, int, int, bytes]

# The byte order, and the ticks in a microsecond.
_PCAP_MAGICS = {
    b"\xd4\xc3\xb2\xa1": ("<", 1),
    b"\xa1\xb2\xc3\xd4": (">", 1),
    b"\x4d\x3c\xb2\xa1": ("<", 1000),
    b"\xa1\xb2\x3c\x4d": (">", 1000),
}
_SECTION = b"\n\r\r\n"
_SECTION_ORDERS = {b"\x4d\x3c\x2b\x1a": "<", b"\x1a\x2b\x3c\x4d": ">"}
_INTERFACE, _OLD_PACKET, _SIMPLE_PACKET, _PACKET = 1, 2, 3, 6
_RESOLUTION_OPTION, _OFFSET_OPTION = 9, 14
_LARGEST_RECORD = 16 << 20


class _Interface(NamedTuple):
    link_type: int
    snap_length: int
    ticks_per_second: int
    offset_seconds: int


def read_capture(path: Path) -> Iterator[Record]:
    """Yield each whole packet. Raise EOFError after the last one if the file is cut short."""
    with _opened(path) as (__, stream):
        magic = stream.read(4)
        if magic in _PCAP_MAGICS:
            yield from _read_pcap(stream, *_PCAP_MAGICS[magic])
        elif magic == _SECTION:
            yield from _read_pcapng(stream)
        else:
            raise InputError(
                f"The trace {path} is not a capture. Give a pcap or pcapng file, plain or gzipped, "
                "as `tcpdump -w` or Wireshark writes it; unpack any other archive first."
            )


def unpacked_size(path: Path, enough: int) -> int:
    """The size of a capture. A gzip file does not state it, so that is counted, but no further than `enough`."""
    size, unpacked = path.stat().st_size, 0
    with _opened(path) as (file, stream), suppress(EOFError):
        if stream is file:
            return size
        while chunk := stream.read1(1 << 20):
            unpacked += len(chunk)
            # Counting a file that explodes would take minutes, so its start speaks for it.
            if unpacked > enough or (unpacked > _SAMPLE_BYTES and unpacked * size // file.tell() > MOST_BYTES):
                return unpacked * size // file.tell()
    return unpacked


@contextmanager
def _opened(path: Path) -> Iterator[tuple[io.BufferedIOBase, io.BufferedIOBase]]:
    """The file, and its content: the same, unless it is gzipped."""
    with io.BufferedReader(io.FileIO(path), 1 << 20) as file:
        try:
            yield file, gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (ValueError, LookupError, struct.error, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(
                f"The trace {path} is damaged ({error}). Copy it again, or mend it with pcapfix."
            ) from error


def _take(stream: io.BufferedIOBase, size: int) -> bytes:
    if not 0 <= size <= _LARGEST_RECORD:
        raise ValueError(f"a record claims {size:,} bytes")
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data


def _read_pcap(stream: io.BufferedIOBase, order: str, ticks: int) -> Iterator[Record]:
    # The upper half describes the frame check sequence.
    link_type = struct.unpack(order + "16xI", _take(stream, 20))[0] & 0xFFFF
    record = struct.Struct(order + "IIII")
    while header := stream.read(record.size):
        if len(header) < record.size:
            raise EOFError
        seconds, fraction, captured, length = record.unpack(header)
        yield seconds * 1_000_000 + fraction // ticks, link_type, length, _take(stream, captured)


def _read_pcapng(stream: io.BufferedIOBase) -> Iterator[Record]:
    interfaces: list[_Interface] = []
    order, tag = "<", _SECTION
    while tag:
        start = _take(stream, 8)
        if tag == _SECTION:
            order, interfaces = _SECTION_ORDERS[start[4:]], []
        kind, size = struct.unpack(order + "II", tag + start[:4])
        block = start[4:] + _take(stream, size - 12)
        if block[-4:] != start[:4]:
            raise ValueError("the two lengths of a block differ")
        if kind == _INTERFACE:
            interfaces.append(_read_interface(block[:-4], order))
        elif kind in (_PACKET, _OLD_PACKET):
            fields = "IIIII" if kind == _PACKET else "H2xIIII"
            number, high, low, captured, length = struct.unpack_from(order + fields, block)
            if 24 + captured > len(block):
                raise ValueError("a packet is longer than its block")
            link_type, __, ticks, offset = interfaces[number]
            time = (high << 32 | low) * 1_000_000 // ticks + offset * 1_000_000
            yield time, link_type, length, block[20 : 20 + captured]
        elif kind == _SIMPLE_PACKET:
            (length,) = struct.unpack_from(order + "I", block)
            captured = min(length, interfaces[0].snap_length or length)
            yield None, interfaces[0].link_type, length, block[4 : 4 + captured]
        tag = stream.read(4)


def _read_interface(block: bytes, order: str) -> _Interface:
    link_type, snap_length = struct.unpack_from(order + "H2xI", block)
    ticks, offset, at = 1_000_000, 0, 8
    while at < len(block):
        option, size = struct.unpack_from(order + "HH", block, at)
        if option == _RESOLUTION_OPTION:
            ticks = (2 if block[at + 4] & 0x80 else 10) ** (block[at + 4] & 0x7F)
        elif option == _OFFSET_OPTION:
            (offset,) = struct.unpack_from(order + "q", block, at + 4)
        at += 4 + size + -size % 4
    return _Interface(link_type, snap_length, ticks, offset)
