"""Work that Ansible would repeat in every task, or in every run. Without it a run is the same, only slower."""

from __future__ import annotations

import atexit
import contextlib
import gc
import os
import shutil
import time
from pathlib import Path

from ansible.release import __version__ as ansible_version

from .ansible_internals import PACKED_MODULES, load_common_plugins
from .controller import COLLECTION, cache_folder
from .digest import digest
from .input_cache import file_digest

# Only ours, since we cannot tell when another's source has changed.
OUR_MODULES = "ansible_collections.suribench.lab.*"
UNFINISHED = ("-part", ".lock")
KEPT_S = 7 * 86400


def take_head_start() -> None:
    load_common_plugins()
    kept = _kept_modules()
    copy_modules(kept, PACKED_MODULES)
    atexit.register(_keep_modules, kept)
    # A collection in a task's process would write to every object, and so copy the main process's memory.
    gc.freeze()


def copy_modules(source: Path, target: Path) -> None:
    """Copy those that the target lacks, each whole or not at all."""
    with contextlib.suppress(OSError):
        for module in source.glob(OUR_MODULES):
            if not module.name.endswith(UNFINISHED) and not (target / module.name).exists():
                target.mkdir(mode=0o700, parents=True, exist_ok=True)
                shutil.copy(module, partial := target / f".{os.getpid()}")
                partial.replace(target / module.name)


def _kept_modules() -> Path:
    """A folder for all that goes into a packed module."""
    sources = sorted(COLLECTION.glob("plugins/module*/**/*.py"))
    contents = [(str(file.relative_to(COLLECTION)), file_digest(file)) for file in sources]
    return cache_folder() / "modules" / digest(ansible_version, contents)


def _keep_modules(kept: Path) -> None:
    with contextlib.suppress(OSError):
        # The sources may have been edited during the run.
        if kept == _kept_modules():
            copy_modules(PACKED_MODULES, kept)
        for other in kept.parent.iterdir():
            if other != kept and time.time() - other.stat().st_mtime > KEPT_S:
                shutil.rmtree(other)
