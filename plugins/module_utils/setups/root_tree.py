"""A root file system made of the receiver's own files, so that a container or a guest runs the very same code."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Iterable

from ..settings import system

PYTHON = os.path.realpath(sys.executable)
STDLIB = Path(sysconfig.get_path("stdlib"))
ARCHITECTURE = sysconfig.get_config_var("MULTIARCH") or ""
PROGRAMS = ("sleep", "ip", "ss", "ethtool")
# What Suricata's libraries look for by themselves.
DATA = ("/etc/ld.so.cache", "/etc/protocols", "/etc/services", "/usr/share/misc/magic.mgc")
# Libraries that no ldd lists: for ending a thread, for reading /etc, and NSS's hashes in Suricata up to 6.
LOADED_LATER = ("libgcc_s.so.1", "libnss_files.so.2", "libsoftokn3.so", "libfreebl*3.so", "nss/lib*3.so")
FOLDERS = ("dev", "proc", "run", "sys", "tmp", "var/lib/suribench")
UNUSED_PYTHON = ("test", "config-*", "idlelib", "ensurepip", "site-packages", "dist-packages", "sitecustomize.py")


class RootTree:
    def __init__(self, programs: Iterable[str], files: Iterable[str]) -> None:
        found = [PYTHON, *map(system.locate_packaged, (*PROGRAMS, *programs))]
        for folder in ("/usr/lib", "/lib"):
            found += [str(path) for name in LOADED_LATER for path in Path(folder, ARCHITECTURE).glob(name)]
        listing = system.run("ldd", *found, *map(str, STDLIB.glob("lib-dynload/*.so")))
        libraries = re.findall(r"(?:=> |\t)(/.*) \(0x", listing)
        self.paths = sorted({*found, *libraries, *(path for path in (*DATA, *files) if Path(path).is_file())})

    @property
    def checksum(self) -> str:
        """Changes whenever one of the files is replaced."""
        states = [(path, Path(path).stat().st_size, Path(path).stat().st_ctime_ns) for path in self.paths]
        return hashlib.sha256(repr(states).encode()).hexdigest()[:16]

    def write(self, root: Path) -> None:
        for folder in FOLDERS:
            (root / folder).mkdir(parents=True)
        for path in self.paths:
            _copy(Path(path), root)
        shutil.copytree(STDLIB, _inside(root, STDLIB), ignore=shutil.ignore_patterns(*UNUSED_PYTHON))


def _inside(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def _copy(path: Path, root: Path) -> None:
    """Copy a file into the tree, with every symbolic link on the way to it."""
    for part in (*reversed(path.parents), path):
        real = part.parent.resolve() / part.name
        target = _inside(root, real)
        if os.path.lexists(target):
            continue
        if real.is_symlink():
            link = os.readlink(real)
            target.symlink_to(link)
            _copy(Path(os.path.normpath(real.parent / link)), root)
        elif real.is_dir():
            target.mkdir()
        else:
            shutil.copy2(real, target)
