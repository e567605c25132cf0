"""Refusing work that a disk has no room for."""

from __future__ import annotations

import shutil
from pathlib import Path

from ansible.module_utils.common.text.formatters import bytes_to_human

# What must stay free on a host: the package manager and the system's own logs need room too.
SPARE_BYTES = 256 << 20


def shortage(folder: Path, needed: float, spare: int = SPARE_BYTES) -> str | None:
    """Such as "need 3.00 GB in /var/lib, which has 1.00 GB free"; None where there is room."""
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    if needed + spare <= free:
        return None
    return f"need {bytes_to_human(needed + spare)} in {folder}, which has {bytes_to_human(free)} free"
