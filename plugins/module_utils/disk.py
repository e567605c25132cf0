"""Refusing work that a disk has no room for."""

from __future__ import annotations

import shutil
from pathlib import Path

# What must stay free on a host: the package manager and the system's own logs need room too.
SPARE_BYTES = 256 << 20


def shortage(folder: Path, needed: float, spare: int = SPARE_BYTES) -> str | None:
    """Such as "need 3,000 MiB in /var/lib, which has 900 MiB free"; None where there is room."""
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    if needed + spare <= free:
        return None
    return f"need {int(needed + spare) >> 20:,} MiB in {folder}, which has {free >> 20:,} MiB free"
