"""Prepare a user's capture, or the built-in trace, for replay."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..input_cache import cached, remembered_digest
from .builtin_trace import generate
from .capture import read_capture
from .normalise import write_trace


@dataclass(frozen=True)
class Trace:
    source: str  # what the user gave, or "builtin"
    path: str  # a classic Ethernet pcap
    name: str  # the file's name, on the controller and on the sender
    upload: list[str]  # the files that the sender needs in its trace folder, under their own names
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


def prepare_trace(source: Path | None, cache_dir: Path) -> Trace:
    """Normalise a capture, once for each content. None stands for the built-in trace."""
    if source is None:
        folder, facts = cached(cache_dir, "builtin trace", _write_builtin)
    elif not source.is_file():
        problem = "is not a file" if source.exists() else "does not exist"
        raise InputError(f"The trace {source} {problem}. Give the path of one capture file, or `builtin`.")
    else:
        try:
            key = f"trace {remembered_digest(source, cache_dir)}"
            folder, facts = cached(cache_dir, key, lambda into: write_trace(read_capture(source), into, str(source)))
        except OSError as error:
            raise InputError(
                f"Cannot prepare the trace {source}: {error}. It must be readable, and {cache_dir} needs room for it."
            ) from error
    path = str(folder / facts["name"])
    return Trace(source=str(source or "builtin"), path=path, upload=[path], **facts)


def _write_builtin(folder: Path) -> dict[str, Any]:
    records, canary_spans = generate()
    return {**write_trace(records, folder, "builtin"), "canary_spans": canary_spans}
