"""Keeping the engine from writing outside the trial's folder, whatever its configuration or its scripts say."""

from __future__ import annotations

import ctypes
import os
import re
from pathlib import Path

CLONE_NEWNS = 0x20000
READ_ONLY, REMOUNT, BIND, RECURSIVE, SLAVE = 1, 32, 1 << 12, 1 << 14, 1 << 19
KEPT_OPTIONS = {"nosuid": 2, "nodev": 4, "noexec": 8}
# File systems of these types hold no ordinary files.
OF_KERNEL = re.compile(r"/(proc|sys|dev(?!/shm))(/|$)")
LIBC = ctypes.CDLL(None, use_errno=True)


def confine_to(folder: Path) -> None:
    """Give the calling process mounts of its own, in which only that folder can be written, and enter it."""
    mounts = [line.split()[1:4] for line in Path("/proc/self/mounts").read_bytes().splitlines()]
    if LIBC.unshare(CLONE_NEWNS) or not _mount(b"/", RECURSIVE | SLAVE) or not _mount(bytes(folder), BIND):
        raise OSError(
            ctypes.get_errno(), f"Suricata cannot be given mounts of its own: {os.strerror(ctypes.get_errno())}"
        )
    for escaped, kind, options in mounts:
        target = re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), escaped)
        if kind != b"autofs" and not OF_KERNEL.match(os.fsdecode(target)):
            # A mount that another one hides cannot be reached, and so need not be changed.
            _mount(
                target, REMOUNT | BIND | READ_ONLY | sum(KEPT_OPTIONS.get(o.decode(), 0) for o in options.split(b","))
            )
    os.chdir(folder)


def _mount(target: bytes, flags: int) -> bool:
    return not LIBC.mount(target, target, None, ctypes.c_ulong(flags), None)
