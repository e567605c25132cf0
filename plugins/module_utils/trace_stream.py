"""Pass after pass of a prepared trace, each with addresses of its own, in memory that does not grow with their number.

The controller has found the packets, their IP headers and the free addresses; frames.py has the formats.
"""

from __future__ import annotations

import mmap
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from .errors import HostError
from .frames import FIRST_SECOND, LAST_SECOND, PCAP_HEADER, PCAP_RECORD
from .order import Passes, Stream

try:
    import numpy as np
except ImportError:
    np = None  # type: ignore[assignment]

# Smaller chunks spend their time in calling numpy. Larger ones leave the processor's cache.
CHUNK_BYTES = 1 << 21
MICROSECONDS = 1_000_000


class Chunk(NamedTuple):
    """Whole pcap records."""

    content: memoryview
    packets: int


class TraceStream:
    def __init__(self, folder: Path, files: Stream) -> None:
        if np is None:
            raise HostError("This host's Python lacks numpy. Install python3-numpy, or run playbooks/provision.yml.")
        with (folder / files["trace"]).open("rb") as trace:
            # MAP_POPULATE, so that no replay waits for the disk.
            mapped = mmap.mmap(trace.fileno(), 0, mmap.MAP_SHARED | 0x8000, mmap.PROT_READ)
        self._data = np.frombuffer(mapped, np.uint8, offset=len(PCAP_HEADER))
        times, sizes = np.fromfile(folder / files["index"], "<i8").reshape(-1, 2).T
        sites = np.fromfile(folder / files["sites"], "<i8,<i4,<i4,?,?,<u2,<u2")
        moves = np.fromfile(folder / files["shift"], ">u4").reshape(-1, 2, 9).astype(np.int64)
        self._first, self._period, self._offset = moves[:, :, :4], moves[:, :, 4], moves[:, :, 5]
        self._round, self._ports = np.lcm(*self._period.T), moves[:, 0, 6:]
        self._shortest_round = self._round[self._ports[:, 2] > 1].min(initial=np.iinfo(np.int64).max)
        self.pass_packets, self._pass_us, size = len(times), int(times[-1]), len(self._data)

        # A short trace is laid out several times in a row, so that a chunk can be full.
        self._passes = max(1, CHUNK_BYTES // size)
        passes = np.arange(self._passes)[:, None]
        self._data = np.tile(self._data, self._passes) if self._passes > 1 else self._data
        ends = sizes + PCAP_RECORD.size * np.arange(1, len(sizes) + 1)
        self._bounds = np.concatenate([[0], (ends + size * passes).ravel()])
        self._times = (times + self._pass_us * passes).ravel()
        self._sites, self._site_pass = (sites["f0"] + size * passes).ravel(), np.repeat(passes.ravel(), len(sites))
        self._pair, self._checksum, self._is_six, self._is_udp, self._port, self._port_number = (
            np.tile(sites[f"f{n}"], self._passes) for n in range(1, 7)
        )

    def duration_us(self, packets: int) -> int:
        """The recorded time from the first of so many packets to the last."""
        passes, last = divmod(packets - 1, self.pass_packets)
        return passes * self._pass_us + int(self._times[last])

    def chunks(self, replay: Passes, began_us: int = 0) -> Iterator[Chunk]:
        left, passes, record = replay["packets"], 0, 0
        while left:
            start = int(self._bounds[record])
            end = min(int(self._bounds.searchsorted(start + CHUNK_BYTES)), len(self._times), record + left)
            chunk = self._data[start : self._bounds[end]].copy()
            sites = slice(*self._sites.searchsorted([start, self._bounds[end]]))
            copies = replay["first_copy"] + replay["copy_step"] * (passes + self._site_pass[sites])
            self._move(chunk, self._sites[sites] - start, sites, copies)
            times = self._times[record:end] + (began_us + passes * self._pass_us)
            _date(chunk, self._bounds[record:end] - start, times)
            yield Chunk(chunk.data, end - record)
            left, record = left - (end - record), end % len(self._times)
            passes += self._passes * (not record)

    def _move(self, chunk: Any, at: Any, sites: slice, copies: Any) -> None:
        """Each array has a row for each IP header, and those of addresses a column for its source and destination."""
        pair, is_six = self._pair[sites], self._is_six[sites]
        turn = copies[:, None] % self._period[pair]
        moved, words = turn > 0, _unaligned(chunk, ">u4")
        last_word = at[:, None] + np.where(is_six[:, None], (12, 28), (0, 4))
        words[last_word[moved]] = (self._first[pair, :, 3] + turn - 1)[moved]
        rows, ends = np.nonzero(moved & is_six[:, None])
        for word in range(3 if len(rows) else 0):
            words[last_word[rows, ends] - 12 + 4 * word] = self._first[pair[rows], ends, word]

        # Checksums are adjusted, not recomputed, which also serves a datagram that comes in fragments.
        difference = ((self._offset[pair] - turn + 1) * moved).sum(axis=1) % 0xFFFF
        halves, relative = _unaligned(chunk, ">u2"), self._checksum[sites]
        rows = (difference > 0) & ~is_six
        halves[at[rows] - 2] = (halves[at[rows] - 2] + difference[rows]) % 0xFFFF
        if copies.max(initial=0) >= self._shortest_round:
            difference = (difference + self._move_ports(halves, at, sites, copies)) % 0xFFFF
        rows = (difference > 0) & (relative > 0)
        places = (at + relative)[rows]
        sums = (halves[places] + difference[rows]) % 0xFFFF
        # In UDP, 0 means that there is no checksum.
        halves[places] = np.where((sums == 0) & self._is_udp[sites][rows], 0xFFFF, sums)

    def _move_ports(self, halves: Any, at: Any, sites: slice, copies: Any) -> Any:
        """Move client ports for the address pairs that are being reused. Return by how much each port fell."""
        pair, fallen = self._pair[sites], np.zeros_like(copies)
        first, used, rounds = self._ports[pair].T
        turn = copies // self._round[pair] % rounds
        rows = (turn > 0) & (self._port[sites] > 0)
        places, ports = (at + self._port[sites])[rows], (first + (turn - 1) * used + self._port_number[sites])[rows]
        fallen[rows], halves[places] = halves[places] - ports, ports
        return fallen


def _date(chunk: Any, records: Any, times_us: Any) -> None:
    seconds, fraction = np.divmod(times_us, MICROSECONDS)
    words = _unaligned(chunk, "<u4")
    words[records], words[records + 4] = np.minimum(FIRST_SECOND + seconds, LAST_SECOND), fraction


def _unaligned(chunk: Any, kind: str) -> Any:
    """A view of the buffer with one number beginning at every byte."""
    return np.ndarray((len(chunk) - np.dtype(kind).itemsize + 1,), kind, chunk, strides=(1,))
