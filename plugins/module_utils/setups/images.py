"""The images of containers and guests, one for each build."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import Any, Mapping

from ..perf.programs import locate
from ..settings import system
from ..trial.folders import STATE
from ..trial.profilers import PROFILERS
from .root_tree import RootTree

DOCKERFILE = f'FROM scratch\nCOPY root /\nENV PATH="{system.PACKAGED_PATH}"\n'
CHECKSUM = "checksum"


def describe(runtime: str, name: str) -> dict[str, str]:
    folder = _folder(runtime, name)
    return {"path": str(folder), "tag": f"suribench:{(folder / CHECKSUM).read_text()}"}


def provide(runtime: str, name: str, wanted: Mapping[str, Any]) -> bool:
    """Make the image unless it holds the receiver's present files, and say whether it was made."""
    profilers = {program: locate(program) for kind in wanted["profiles"] for program in PROFILERS[kind].programs}
    tree, folder = RootTree([wanted["binary"], *map(str, profilers.values())], wanted["files"]), _folder(runtime, name)
    if system.read(folder / CHECKSUM) == tree.checksum:
        return False
    shutil.rmtree(folder, ignore_errors=True)
    tree.write(folder / "root")
    for program, real in profilers.items():
        if not os.path.lexists(link := folder / "root/usr/bin" / program):
            link.symlink_to(real)
    if runtime == "docker":
        (folder / "Dockerfile").write_text(DOCKERFILE)
    else:
        _make_disk(folder / "root", folder / "root.img")
    os.sync()
    (folder / CHECKSUM).write_text(tree.checksum)
    return True


def _folder(runtime: str, name: str) -> Path:
    return STATE / "images" / f"{runtime}-{name}"


def _make_disk(root: Path, disk: Path) -> None:
    used_kib = int(system.run("du", "--summarize", "--block-size=1K", str(root)).split()[0])
    size = f"{2 * used_kib + 65536}k"
    system.run("mke2fs", "-q", "-F", "-t", "ext4", "-b", "4096", "-O", "^has_journal", "-d", str(root), str(disk), size)
    shutil.rmtree(root)
