"""Read the BPF programs and array maps that a process holds, through the bpf system call."""

from __future__ import annotations

import ctypes
import os
import platform
import re
import struct
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator, NamedTuple

from .errors import HostError

_SYSCALL = {"x86_64": 321, "aarch64": 280, "riscv64": 280, "ppc64le": 361}
_LOOKUP, _GET_INFO = 1, 15
_OPEN_BY_ID = {"prog": 13, "map": 14}
_PER_CPU_ARRAY = 6
# The starts of struct bpf_map_info (type, value size, name) and of struct bpf_prog_info (name).
_MAP_INFO = struct.Struct("=I8xI8x16s")
_PROGRAM_INFO = struct.Struct("=64x16s")


class Map(NamedTuple):
    id: int
    name: str
    per_cpu: bool
    value_size: int


def maps_of(pid: int) -> list[Map]:
    maps = []
    for map_id in _ids_held(pid, "map"):
        kind, value_size, name = _info("map", map_id, _MAP_INFO)
        maps.append(Map(map_id, _text(name), kind == _PER_CPU_ARRAY, value_size))
    return maps


def programs_of(pid: int) -> list[str]:
    return [program_name(program_id) for program_id in _ids_held(pid, "prog")]


def program_name(program_id: int) -> str:
    return _text(_info("prog", program_id, _PROGRAM_INFO)[0])


def element(array: Map, index: int, layout: str) -> list[tuple]:
    """An element of an array, unpacked: once for each CPU of a per-CPU array, whose values must fill 8-byte words."""
    key = ctypes.c_uint32(index)
    values = ctypes.create_string_buffer(array.value_size * (_possible_cpus() if array.per_cpu else 1))
    with _opened("map", array.id) as descriptor:
        _call(_LOOKUP, struct.pack("=I4xQQ", descriptor, ctypes.addressof(key), ctypes.addressof(values)))
    return list(struct.iter_unpack(layout, values.raw))


def _possible_cpus() -> int:
    return int(re.findall(r"\d+", Path("/sys/devices/system/cpu/possible").read_text())[-1]) + 1


def _ids_held(pid: int, kind: str) -> list[int]:
    ids: set[int] = set()
    for file in Path(f"/proc/{pid}/fdinfo").glob("*"):
        with suppress(FileNotFoundError):  # Closed since the listing.
            ids.update(map(int, re.findall(rf"^{kind}_id:\s+(\d+)", file.read_text(), re.MULTILINE)))
    return sorted(ids)


def _info(kind: str, object_id: int, layout: struct.Struct) -> tuple:
    info = ctypes.create_string_buffer(layout.size)
    with _opened(kind, object_id) as descriptor:
        _call(_GET_INFO, struct.pack("=IIQ", descriptor, layout.size, ctypes.addressof(info)))
    return layout.unpack(info.raw)


@contextmanager
def _opened(kind: str, object_id: int) -> Iterator[int]:
    descriptor = _call(_OPEN_BY_ID[kind], struct.pack("=III", object_id, 0, 0))
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _call(command: int, attributes: bytes) -> int:
    buffer = ctypes.create_string_buffer(attributes, len(attributes))
    result = ctypes.CDLL(None, use_errno=True).syscall(_SYSCALL[platform.machine()], command, buffer, len(buffer))
    if result < 0:
        cause = os.strerror(ctypes.get_errno())
        raise HostError(f"Cannot read the eBPF filter's state ({cause}). That needs root, outside a container.")
    return result


def _text(name: bytes) -> str:
    return name.rstrip(b"\0").decode()
