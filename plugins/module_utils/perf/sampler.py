"""Where some threads spend their CPU time, from the kernel's own sampling. It needs no program on the host."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import os
import platform
import struct
from bisect import bisect_right
from collections import Counter
from pathlib import Path
from typing import Collection, Iterator

from .symbols import function_starts

_SYSCALL = {"x86_64": 298, "aarch64": 241, "riscv64": 241, "ppc64le": 319}
# The first 64 bytes of struct perf_event_attr: type, size, config, period, sample type, and flags.
_EVENT = struct.Struct("=IIQQQ8xQ16x")
_SOFTWARE, _CPU_CLOCK, _ADDRESS_AND_THREAD, _EXCLUDE_IDLE, _CLOSE_ON_EXEC = 1, 0, 3, 1 << 7, 8
_HEADER, _SAMPLE = struct.Struct("=IHH"), struct.Struct("=Q4xI")
_IS_SAMPLE, _MODE, _IN_KERNEL, _HEAD_AT = 9, 7, 1, 1024
# A buffer is read only at the end, so it holds all samples of its CPU.
_BUFFER_BYTES = 1 << 17
WANTED_SAMPLES, MOST_HZ = 4000, 97


class Sampler:
    """It samples whole CPUs, since an event on a thread would cost time whenever that thread wakes."""

    def __init__(self, pid: int, threads: Collection[int], seconds: float) -> None:
        self.threads, self._buffers = threads, []
        self.period_s = max(1 / MOST_HZ, seconds * len(threads) / WANTED_SAMPLES)
        self.seconds = seconds
        # Where the kernel does not allow it, or the process has ended, there are no samples.
        with contextlib.suppress(OSError, KeyError):
            self._maps = [line.split(None, 5) for line in Path(f"/proc/{pid}/maps").read_text().splitlines()]
            self._name = os.readlink(f"/proc/{pid}/exe")
            # A container's files go with it.
            self._program = os.open(f"/proc/{pid}/exe", os.O_RDONLY)
            self._buffers = [self._open(cpu) for cpu in {c for thread in threads for c in os.sched_getaffinity(thread)}]

    def finish(self) -> list[tuple[str, str, int]]:
        """The library, the function and its samples; nothing if the threads had most of their time to spare."""
        addresses = Counter(address for buffer in self._buffers for address in self._read(buffer))
        if sum(addresses.values()) * self.period_s < self.seconds / 2:
            return []
        starts = function_starts(f"/proc/self/fd/{self._program}")
        places: Counter[tuple[str, str]] = Counter()
        code = [row for row in self._maps if "x" in row[1]]
        spans = [range(*(int(end, 16) for end in row[0].split("-"))) for row in code]
        for address, count in addresses.items():
            start, row = next(((span.start, row) for span, row in zip(spans, code) if address in span), (0, []))
            library, function = "kernel" if not address else Path("".join(row[5:])).name, ""
            if row[5:] == [self._name] and (index := bisect_right(starts, (address - start + int(row[2], 16), "~"))):
                function = starts[index - 1][1]
            places[library, function] += count
        return [(*place, count) for place, count in places.most_common()]

    def _open(self, cpu: int) -> mmap.mmap:
        period_ns = int(self.period_s * 1e9)
        event = _EVENT.pack(_SOFTWARE, _EVENT.size, _CPU_CLOCK, period_ns, _ADDRESS_AND_THREAD, _EXCLUDE_IDLE)
        numbers = map(ctypes.c_long, (-1, cpu, -1, _CLOSE_ON_EXEC))
        descriptor = ctypes.CDLL(None, use_errno=True).syscall(_SYSCALL[platform.machine()], event, *numbers)
        if descriptor < 0:
            raise OSError(ctypes.get_errno(), "perf_event_open")
        try:
            return mmap.mmap(descriptor, mmap.PAGESIZE + _BUFFER_BYTES)
        finally:
            os.close(descriptor)

    def _read(self, buffer: mmap.mmap) -> Iterator[int]:
        """The address of each sample of our threads, and 0 for one in the kernel."""
        with buffer:
            (head,) = struct.unpack_from("=Q", buffer, _HEAD_AT)
            records, at = buffer[mmap.PAGESIZE : mmap.PAGESIZE + head], 0
        while at < len(records):
            kind, flags, size = _HEADER.unpack_from(records, at)
            if kind == _IS_SAMPLE:
                address, thread = _SAMPLE.unpack_from(records, at + _HEADER.size)
                if thread in self.threads:
                    yield 0 if flags & _MODE == _IN_KERNEL else address
            at += size
