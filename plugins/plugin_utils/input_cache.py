"""A cache of prepared inputs, in which an entry is complete or absent."""

import functools
import hashlib
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_PLUGINS = Path(__file__).parents[1]
_PREPARING_CODE = (
    "module_utils/frames.py",
    "plugin_utils/traffic/*.py",
    "plugin_utils/suricata/*rule*.py",
    "plugin_utils/suricata/config/networks.py",
)
# A file can change twice within one tick of its file system's clock.
_SETTLED_SECONDS = 2


def cached(cache_dir: Path, key: str, build: Callable[[Path], dict[str, Any]]) -> tuple[Path, dict[str, Any]]:
    """Return the folder that `build` filled for this key, and the facts that it returned."""
    entry = Path(cache_dir).absolute() / hashlib.sha256(f"{_code_digest()} {key}".encode()).hexdigest()[:24]
    if not entry.exists():
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=entry.parent) as scratch:
            folder = Path(scratch) / "entry"
            folder.mkdir()
            (folder / "facts.json").write_text(json.dumps(build(folder)))
            try:
                folder.rename(entry)
            except OSError:
                if not entry.exists():  # Otherwise another run was quicker.
                    raise
    return entry, json.loads((entry / "facts.json").read_text())


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remembered_digest(path: Path, cache_dir: Path) -> str:
    """Hash a large file only once while it stays untouched."""
    stat = path.stat()
    if time.time() - stat.st_ctime < _SETTLED_SECONDS:
        return file_digest(path)
    key = f"digest {path.resolve()!r} {stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    return cached(cache_dir, key, lambda __: {"sha256": file_digest(path)})[1]["sha256"]


@functools.cache
def _code_digest() -> str:
    """An upgrade must not be served what an older version prepared."""
    return "".join(file_digest(path) for pattern in _PREPARING_CODE for path in sorted(_PLUGINS.glob(pattern)))
