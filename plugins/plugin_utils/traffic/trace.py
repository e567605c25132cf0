"""Prepare a user's capture, or the built-in trace, for replay."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible.module_utils.common.text.formatters import bytes_to_human

from ...module_utils.disk import SPARE_BYTES
from ..errors import InputError
from ..input_cache import cached, remembered_digest
from .builtin_trace import generate
from .capture import MOST_BYTES, read_capture, unpacked_size
from .normalise import write_trace

# The index and the sites take 34 bytes a packet, which is nearly half the record of Ethernet's smallest frame.
_GROWTH = 1.5


@dataclass(frozen=True)
class Trace:
    source: str  # what the user gave, or "builtin"
    path: str  # a classic Ethernet pcap
    name: str  # the file's name, on the controller and on the sender
    # The names of two files beside it, which frames.py describes.
    index: str
    sites: str
    sha256: str
    packets: int
    bytes: int
    seconds: float
    longest_gap: float
    largest_frame: int
    mtu_needed: int
    notes: list[str]
    # For each canary of the built-in trace, how many packets are sent when its flow begins and ends.
    canary_spans: list[list[int]] | None = None

    @property
    def paths(self) -> list[str]:
        return [str(Path(self.path).with_name(name)) for name in (self.name, self.index, self.sites)]


def prepare_trace(source: Path | None, cache_dir: Path) -> Trace:
    """Normalise a capture, once for each content. None stands for the built-in trace."""
    if source is None:
        folder, facts = cached(cache_dir, "builtin trace", _write_builtin)
    elif not source.is_file():
        problem = "is not a file" if source.exists() else "does not exist"
        raise InputError(f"The trace {source} {problem}. Give the path of one capture file, or `builtin`.")
    else:
        try:
            _require_within_limit(source, source.stat().st_size)
            key = f"trace {remembered_digest(source, cache_dir)}"
            folder, facts = cached(cache_dir, key, lambda into: _write_capture(source, into))
        except OSError as error:
            raise InputError(
                f"Cannot prepare the trace {source}: {error}. It must be readable, and {cache_dir} needs room for it."
            ) from error
    return Trace(source=str(source or "builtin"), path=str(folder / facts["name"]), **facts)


def _write_capture(source: Path, folder: Path) -> dict[str, Any]:
    free = shutil.disk_usage(folder).free
    size = unpacked_size(source, enough=min(MOST_BYTES, free))
    _require_within_limit(source, size)
    if (needed := _GROWTH * size + SPARE_BYTES) > free:
        raise InputError(
            f"Preparing the trace {source} needs about {bytes_to_human(needed)} in {folder.parents[1]}, which has "
            f"{bytes_to_human(free)} free. Make room, or set sweep_cache to a folder on a larger disk."
        )
    return write_trace(read_capture(source), folder, str(source))


def _require_within_limit(source: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"The trace {source} holds about {size / 2**30:,.0f} GiB, and the limit is {MOST_BYTES >> 30} GiB, since "
            "the sender keeps it in memory. Take a part of it with `editcap -r`, and set loops or duration."
        )


def _write_builtin(folder: Path) -> dict[str, Any]:
    records, canary_spans = generate()
    return {**write_trace(records, folder, "builtin"), "canary_spans": canary_spans}
