"""Keep only the function names that a file vouches for.

perf stretches a symbol without a size up to the next one, and some versions stretch every symbol. In a stripped file,
a static function then gets the name of the exported one before it.
"""

from __future__ import annotations

import mmap
import struct
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from .events import RawFrame

SYMTAB, NOTE, DYNSYM = 2, 7, 11
FUNCTION = 2
BUILD_ID = b"\x03\0\0\0GNU\0"
DEBUG_FILES = Path("/usr/lib/debug/.build-id")


class Symbols(NamedTuple):
    sizes: dict[str, int]
    # Whether perf sees the static functions too, in the file or in its debug package.
    complete: bool


def name_frame(frame: RawFrame) -> tuple[str, str]:
    """The library, and the function or "" if it has no sure name."""
    library = Path(frame.file).name.strip("[]")
    if frame.symbol == "[unknown]" or frame.symbol.endswith("@plt"):
        return library, ""
    if frame.file.startswith("["):
        return library, frame.symbol
    name = frame.symbol.partition("@")[0]
    symbols = read_symbols(frame.file)
    is_sure = frame.offset < symbols.sizes[name] if name in symbols.sizes else symbols.complete
    return library, name if is_sure else ""


@lru_cache(maxsize=None)
def read_symbols(file: str) -> Symbols:
    sizes: dict[str, int] = {}
    entries, complete = _read_elf(file)
    for name, size, __ in entries:
        sizes[name] = max(size, sizes.get(name, 0))
    return Symbols(sizes, complete)


def function_starts(file: str) -> list[tuple[int, str]]:
    """Where in the file each named function begins, in order."""
    return sorted((start, name) for name, __, start in _read_elf(file)[0] if start)


def _read_elf(file: str) -> tuple[list[tuple[str, int, int]], bool]:
    """The name and size of each symbol, with a function's place in the file; and whether perf can name them all.

    Any file but a 64-bit little-endian ELF gives none.
    """
    entries, complete = [], False
    try:
        with Path(file).open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as elf:
            if elf[:6] != b"\x7fELF\x02\x01":
                return [], False
            table, count = struct.unpack_from("<40xQ12xH", elf)
            sections = list(struct.iter_unpack("<4xI8xQQQI20x", elf[table : table + 64 * count]))
            for kind, __, start, length, link in sections:
                if kind in (SYMTAB, DYNSYM):
                    complete |= kind == SYMTAB
                    for at, info, home, value, size in struct.iter_unpack("<IBxHQQ", elf[start : start + length]):
                        first = sections[link][2] + at
                        is_function = info & 0xF == FUNCTION and 0 < home < count
                        place = value - sections[home][1] + sections[home][2] if is_function else 0
                        entries.append((elf[first : elf.find(b"\0", first)].decode(errors="replace"), size, place))
                elif kind == NOTE and elf[start + 8 : start + 16] == BUILD_ID:
                    build = elf[start + 16 : start + length].hex()
                    complete |= (DEBUG_FILES / build[:2] / f"{build[2:]}.debug").exists()
    except OSError:
        return [], False
    return entries, complete
