"""Time the instructions with which Suricata's profiling reads the clock. Runs as a script, in any setup."""

from __future__ import annotations

import ctypes
import json
import mmap
import sys
import time

# xor eax, eax; cpuid
CPUID = bytes.fromhex("31c0 0fa2")
RDTSC = bytes.fromhex("0f31")
BODIES = {"pair": CPUID + RDTSC, "cpuid": CPUID, "rdtsc": RDTSC}
BATCHES, BATCH_NS = 15, 20_000_000


def loop_of(body: bytes) -> bytes:
    """An x86-64 function that repeats `body` as often as its argument says. Machine code needs no compiler."""
    push_rbx, count_down, jump_unless_zero, pop_rbx_and_return = b"\x53", b"\x48\xff\xcf", b"\x75", b"\x5b\xc3"
    back = (-len(body + count_down) - 2).to_bytes(1, "little", signed=True)
    return push_rbx + body + count_down + jump_unless_zero + back + pop_rbx_and_return


def nanoseconds_each(body: bytes) -> list[float]:
    """The nanoseconds that one repetition took, for each batch."""
    page = mmap.mmap(-1, mmap.PAGESIZE, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    page.write(loop_of(body))
    repeat = ctypes.CFUNCTYPE(None, ctypes.c_uint64)(ctypes.addressof(ctypes.c_char.from_buffer(page)))

    def timed(count: int) -> int:
        began = time.perf_counter_ns()
        repeat(count)
        return time.perf_counter_ns() - began

    count = 1000
    while min(timed(count), timed(count)) < BATCH_NS:
        count *= 2
    return [round(timed(count) / count, 2) for __ in range(BATCHES)]


if __name__ == "__main__":
    json.dump({name: nanoseconds_each(body) for name, body in BODIES.items()}, sys.stdout)
