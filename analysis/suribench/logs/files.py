"""Log files, plain or compressed."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..record import InputError

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
# The longest line of an eve.json or record of a stats.log, and the largest console log.
MOST_PIECE_BYTES = 64 << 20
MOST_TEXT_BYTES = 256 << 20
CHUNK_BYTES = 1 << 20
# A decompressor that meets a cut discards the chunk in hand.
COMPRESSED_CHUNK_BYTES = 1 << 13
# Stands for the lost end of a compressed file, so that it reads like any other log that ends in mid-line.
LOST_END = b"\0"


def plain_name(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(COMPRESSED) else name


def read_chunks(path: Path) -> Iterator[bytes]:
    from xopen import xopen

    size = COMPRESSED_CHUNK_BYTES if path.name.endswith(COMPRESSED) else CHUNK_BYTES
    try:
        with xopen(path, "rb", threads=0) as stream:
            while chunk := stream.read1(size):  # type: ignore[attr-defined]
                yield chunk
    except EOFError:
        yield LOST_END
    except Exception as error:  # each decompressor has an exception class of its own
        raise InputError(f"{path} cannot be read: {error}. Restore the file, or remove it.") from error


def read_pieces(path: Path, boundary: bytes, unit: str) -> Iterator[bytes]:
    """The file in pieces of bounded size, each cut just before a `boundary`. `unit` names what lies between two."""
    pending: list[bytes] = []
    size = 0
    for chunk in read_chunks(path):
        if (cut := chunk.rfind(boundary)) >= 0:
            yield b"".join([*pending, memoryview(chunk)[:cut]])
            pending, size, chunk = [], 0, chunk[cut:]
        pending.append(chunk)
        size += len(chunk)
        if size > MOST_PIECE_BYTES:
            raise InputError(
                f"{path} has a {unit} of more than {MOST_PIECE_BYTES >> 20} MiB, the size limit. "
                "Restore the file as Suricata wrote it, or remove it."
            )
    yield b"".join(pending)


def read_text(path: Path) -> str:
    content = bytearray()
    for chunk in read_chunks(path):
        content += chunk
        if len(content) > MOST_TEXT_BYTES:
            raise InputError(
                f"{path} holds more than {MOST_TEXT_BYTES >> 20} MiB, the size limit. "
                "Keep only the run that you want, or remove it."
            )
    return content.decode("utf-8-sig", errors="replace")


def read_tail(path: Path, size: int) -> str:
    tail = b""
    for chunk in read_chunks(path):
        tail = (tail + chunk)[-size:]
    return tail.decode(errors="replace")
