"""Read the files of a ruleset, given as one file, a folder or a tarball. Nothing is unpacked to disk."""

import functools
import io
import os
import posixpath
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from ..archives import leaves_folder
from ..errors import InputError
from .config.sensor import Sensor

MOST_BYTES = 256 << 20
_MOST_LINKS_IN_A_ROW = 40
_UNREADABLE = (OSError, tarfile.TarError)

# Opens any file of the set, by its relative path; None if it is not there.
_Opener = Callable[[str], IO[bytes] | None]


@dataclass(frozen=True)
class RuleFiles:
    rules: list[str]  # the files that hold rules, in the order of loading
    read: Callable[[str], bytes | None]  # any file of the set, by its relative path; None if it is not there
    # Whether `read` also finds the absolute paths of a sensor, and the set has no side files of its own.
    is_of_sensor: bool = False


def sensor_rule_files(sensor: Sensor) -> RuleFiles:
    """The files that a sensor's `rule-files` names. Files that they refer to are sought where it would look."""
    paths = {str(path): path for found in sensor.rule_files.values() for path in found}
    if not paths:
        raise InputError(
            f"{sensor.files[0]} names the rule-files {', '.join(sensor.rule_files)}, and none of them is in or "
            "near its folder. Copy them there from the sensor, or name rules in the matrix."
        )

    def open_file(name: str) -> IO[bytes] | None:
        path = paths.get(name) or sensor.folder.find(sensor.rule_path(name))
        return path.open("rb") if path else None

    return RuleFiles(list(paths), _reader(open_file, sensor.files[0]), is_of_sensor=True)


@contextmanager
def open_rule_files(source: Path | Sensor) -> Iterator[RuleFiles]:
    if isinstance(source, Sensor):
        yield sensor_rule_files(source)
        return
    if not source.exists():
        raise InputError(f"The rules {source} do not exist. Give a rules file, a folder, a tarball, or `builtin`.")
    try:
        if source.is_dir():
            names = [path.relative_to(source).as_posix() for path in source.rglob("*") if not path.is_dir()]
            rules, opener = _rule_names(names, source), _folder_opener(source)
        elif is_tarball(source):
            rules, opener = _open_tarball(source)
        else:
            rules, opener = [source.name], _file_opener(source)
        yield RuleFiles(rules, _reader(opener, source))
    except _UNREADABLE as error:
        raise InputError(f"Cannot read the rules {source}: {error}. Check that they are whole and readable.") from error


def is_tarball(source: Path) -> bool:
    """What cannot be read is no tarball; reading it as a plain file then reports why."""
    try:
        tarfile.TarInfo.frombuf(_unpacked(source, tarfile.BLOCKSIZE), "utf-8", "replace")
    except _UNREADABLE:
        return False
    return True


def _unpacked(path: Path, size: int) -> bytes:
    """The start of a file, compressed or not. By its content, since a browser may unpack it and keep its name."""
    from xopen import xopen

    with path.open("rb") as file, os.fdopen(file.fileno(), "rb", closefd=False) as nameless:
        try:
            return xopen(nameless, "rb", threads=0).read(size)
        except Exception as error:  # each decompressor has an exception class of its own
            raise OSError(error) from error


def _within(size: int, data: bytes, source: Path) -> bytes:
    if len(data) > size:
        raise InputError(
            f"The rules {source} unpack to more than {MOST_BYTES >> 20} MiB, the size limit. "
            "Put large datasets on the receiver, and give the rules their absolute paths."
        )
    return data


def _reader(opener: _Opener, source: Path) -> Callable[[str], bytes | None]:
    """The size limit applies to all that is read, so many links to one file count many times."""
    left = MOST_BYTES

    @functools.cache
    def read(name: str) -> bytes | None:
        nonlocal left
        if not (file := opener(name)):
            return None
        with file:
            data = _within(left, file.read(left + 1), source)
        left -= len(data)
        return data

    return read


def _folder_opener(folder: Path) -> _Opener:
    return lambda name: (folder / name).open("rb") if (folder / name).is_file() else None


def _file_opener(source: Path) -> _Opener:
    data = _within(MOST_BYTES, _unpacked(source, MOST_BYTES + 1), source)
    beside = _folder_opener(source.parent)
    return lambda name: io.BytesIO(data) if name == source.name else beside(name)


def _rule_names(names: list[str], source: Path) -> list[str]:
    """Leave out hidden files, such as the `._` twins that macOS adds."""
    paths = sorted(PurePosixPath(name) for name in names if name.lower().endswith(".rules"))
    rules = [str(path) for path in paths if not any(part.startswith(".") for part in path.parts)]
    if not rules:
        raise InputError(f"There is no *.rules file in {source}. Name the rule files so, or give one of them directly.")
    return rules


def _open_tarball(source: Path) -> tuple[list[str], _Opener]:
    """A link can only lead to another member, never to a file of this machine."""
    tar = tarfile.TarFile(fileobj=io.BytesIO(_within(MOST_BYTES, _unpacked(source, MOST_BYTES + 1), source)))
    members = {posixpath.normpath(member.name): member for member in tar if not member.isdir()}
    if outside := next(filter(leaves_folder, members), None):
        raise InputError(
            f"The rules {source} hold the path {outside}, which leads out of the archive. "
            "Pack them again with relative paths."
        )

    def open_member(name: str) -> IO[bytes] | None:
        for __ in range(_MOST_LINKS_IN_A_ROW):
            if not (member := members.get(name)):
                break
            if not (member.issym() or member.islnk()):
                return tar.extractfile(member)
            start = posixpath.dirname(name) if member.issym() else ""
            name = posixpath.normpath(posixpath.join(start, member.linkname))
        return None

    return _rule_names(list(members), source), open_member


def plain_text(text: bytes) -> bytes:
    """Drop the byte order mark and Windows line ends, and end the last line."""
    return text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n").removesuffix(b"\n") + b"\n"
