"""Archives that come from elsewhere. None can write outside the folder that it is unpacked into."""

import posixpath
import shutil
import tarfile
from pathlib import Path

from .errors import InputError


def leaves_folder(name: str) -> bool:
    return posixpath.isabs(name) or posixpath.normpath(name).split("/")[0] == ".."


def unpack_logs(archive: Path, folder: Path) -> None:
    """Write the plain files, and leave out links and devices. Debian 12's Python has no filters for `extractall`."""
    with tarfile.open(archive, "r:") as tar:
        for member in tar:
            if leaves_folder(member.name):
                raise InputError(f"A host's logs hold the path {member.name}, which leads out of the trial's folder.")
            if member.isfile() and (content := tar.extractfile(member)):
                target = folder / posixpath.normpath(member.name)
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file, 1 << 20)
