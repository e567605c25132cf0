"""Read the files of a ruleset, given as one file, a folder or a tarball. Nothing is unpacked to disk."""

import gzip
import lzma
import posixpath
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from .errors import InputError

_UNREADABLE = (OSError, EOFError, tarfile.TarError, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class RuleFiles:
    rules: list[str]  # the files that hold rules, in the order of loading
    read: Callable[[str], bytes | None]  # any file of the set, by its relative path; None if it is not there


@contextmanager
def open_rule_files(source: Path) -> Iterator[RuleFiles]:
    if not source.exists():
        raise InputError(f"The rules {source} do not exist. Give a rules file, a folder, a tarball, or `builtin`.")
    try:
        if source.is_dir():
            names = [path.relative_to(source).as_posix() for path in source.rglob("*") if not path.is_dir()]
            yield RuleFiles(_rule_names(names, source), _folder_reader(source))
        elif is_tarball(source):
            yield _read_tarball(source)
        else:
            data = source.read_bytes()
            data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
            beside = _folder_reader(source.parent)
            yield RuleFiles([source.name], lambda name: data if name == source.name else beside(name))
    except _UNREADABLE as error:
        raise InputError(f"Cannot read the rules {source}: {error}. Check that they are whole and readable.") from error


def is_tarball(source: Path) -> bool:
    """What cannot be read is no tarball; reading it as a plain file then reports why."""
    try:
        return tarfile.is_tarfile(source)
    except _UNREADABLE:
        return False


def leaves_folder(name: str) -> bool:
    return posixpath.isabs(name) or posixpath.normpath(name).split("/")[0] == ".."


def _folder_reader(folder: Path) -> Callable[[str], bytes | None]:
    return lambda name: (folder / name).read_bytes() if (folder / name).is_file() else None


def _rule_names(names: list[str], source: Path) -> list[str]:
    """Leave out hidden files, such as the `._` twins that macOS adds."""
    paths = sorted(PurePosixPath(name) for name in names if name.lower().endswith(".rules"))
    rules = [str(path) for path in paths if not any(part.startswith(".") for part in path.parts)]
    if not rules:
        raise InputError(f"There is no *.rules file in {source}. Name the rule files so, or give one of them directly.")
    return rules


def _read_tarball(source: Path) -> RuleFiles:
    files: dict[str, bytes | None] = {}
    with tarfile.open(source) as tar:
        for member in tar:
            if leaves_folder(member.name):
                raise InputError(
                    f"The rules {source} hold the path {member.name}, which leads out of the archive. "
                    "Pack them again with relative paths."
                )
            try:
                file = tar.extractfile(member)
            except (KeyError, RecursionError):  # A link to something that is not in the archive.
                files[posixpath.normpath(member.name)] = None
                continue
            if file:
                files[posixpath.normpath(member.name)] = file.read()
    return RuleFiles(_rule_names(list(files), source), files.get)
