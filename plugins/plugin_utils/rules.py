"""Pack a user's rules, or the built-in ones, into the archive that receivers get."""

import gzip
import hashlib
import io
import posixpath
import re
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from .archives import leaves_folder
from .errors import InputError
from .input_cache import cached, remembered_digest
from .rule_files import RuleFiles, is_tarball, open_rule_files
from .traffic import builtin_rules

RULES_FILE = "suribench.rules"
CONFIG_FILES = ("classification.config", "reference.config", "threshold.config")

_RULE = re.compile(rb"(?:alert|pass|drop|reject\w*|config|accept)(?::\w+)?\s+\S+\s(?>.*?(?:->|<>|=>)).*\(")
_DATA_FILE = re.compile(
    rb"""[;(]\s*(?:
        (?:filemd5|filesha1|filesha256|lua|luajit|luaxform)\s*:\s*+!?
        | (?:dataset|datarep)\s*:[^;(]*?,\s*(?:load|state)\s
    )\s*+"?([^;,"]+)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Ruleset:
    source: str  # what the user gave, or "builtin"
    archive: str  # a .tar.gz, named by its content
    sha256: str  # of the archive's content, since zlib builds compress differently
    enabled: int
    files: list[str]
    notes: list[str]


def prepare_rules(source: Path | None, cache_dir: Path) -> Ruleset:
    """Gather the rules, and the files that they need, in one archive. None stands for the built-in rules."""
    if source is None:
        folder, facts = cached(cache_dir, "builtin rules", _pack_builtin)
    elif is_tarball(source):
        key = f"rules tarball {remembered_digest(source, cache_dir)}"
        folder, facts = cached(cache_dir, key, lambda into: _pack(*_gather(source), into))
    else:
        # Only the rules can tell which other files belong to them, so they are read each time.
        files, notes = _gather(source)
        key = f"rules {notes} {[(name, hashlib.sha256(data).hexdigest()) for name, data in sorted(files.items())]}"
        folder, facts = cached(cache_dir, key, lambda into: _pack(files, notes, into))
    return Ruleset(source=str(source or "builtin"), archive=str(folder / facts.pop("name")), **facts)


def _pack_builtin(folder: Path) -> dict[str, Any]:
    return _pack({RULES_FILE: builtin_rules.generate().encode()}, [], folder)


def _pack(files: dict[str, bytes], notes: list[str], folder: Path) -> dict[str, Any]:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name, data in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    sha256 = hashlib.sha256(content.getvalue()).hexdigest()
    name = f"{sha256[:16]}.tar.gz"
    (folder / name).write_bytes(gzip.compress(content.getvalue(), compresslevel=3, mtime=0))
    enabled = files[RULES_FILE].count(b"\n")
    return {"name": name, "sha256": sha256, "enabled": enabled, "files": sorted(files), "notes": notes}


def _gather(source: Path) -> tuple[dict[str, bytes], list[str]]:
    """Return the files of the archive, and the notes."""
    lines: list[bytes] = []
    files: dict[str, bytes] = {}
    notes: list[str] = []
    with open_rule_files(source) as found:
        for name in found.rules:
            text = found.read(name)
            if text is None:
                raise InputError(f"{name} in the rules {source} is a link that leads nowhere. Mend or remove it.")
            enabled = list(_enabled_lines(text))
            # A bad line among good ones is left for Suricata to reject, and is reported with the others.
            if b"\0" in text or (enabled and not any(map(_RULE.match, enabled))):
                where = source if name == source.name else f"{name} in {source}"
                raise InputError(
                    f"{where} is not a rules file. Give UTF-8 text with lines such as "
                    "`alert tcp any any -> any any (...)`, or a folder or tarball of *.rules files."
                )
            lines += enabled
            for path in _data_paths(enabled):
                if leaves_folder(path):
                    notes.append(f"{name} refers to {path}, outside the rules; it must exist on the receiver.")
                elif not _add_data_file(files, path, found, name, source):
                    notes.append(f"{name} refers to {path}, which is not among the rules' files.")
        for config in CONFIG_FILES:
            places = dict.fromkeys(place for name in found.rules for place in _places(name, config))
            texts = dict.fromkeys(_plain(text) for text in map(found.read, places) if text is not None)
            if texts:
                files[config] = b"".join(texts)
    if not lines:
        raise InputError(f"No rule is enabled in {source}. Remove the # before the rules to test, or give other rules.")
    # A name need not be UTF-8, and sweep.json must be.
    notes = [note.encode(errors="surrogateescape").decode(errors="backslashreplace") for note in notes]
    return {**files, RULES_FILE: b"\n".join(lines) + b"\n"}, notes


def _plain(text: bytes) -> bytes:
    """Drop the byte order mark and Windows line ends, and end the last line."""
    return text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n").removesuffix(b"\n") + b"\n"


def _enabled_lines(text: bytes) -> Iterator[bytes]:
    """Join continued lines and skip comments. Suricata itself would skip an indented rule without a word."""
    pending: list[bytes] = []
    for line in io.BytesIO(_plain(text) + b"\n"):
        line = line.rstrip()
        if line.lstrip().startswith(b"#"):
            continue
        if line.endswith(b"\\"):
            pending.append(line[:-1])
            continue
        if rule := b"".join([*pending, line]).strip():
            yield rule
        pending.clear()


def _data_paths(rules: list[bytes]) -> list[str]:
    paths = (path.strip().decode(errors="surrogateescape") for path in _DATA_FILE.findall(b"\n".join(rules)))
    return sorted({posixpath.normpath(path) for path in paths})


def _places(rules_file: str, path: str) -> list[str]:
    """List where a file that belongs to some rules may lie: beside them, or in a folder of the set above."""
    return [str(folder / path) for folder in PurePosixPath(rules_file).parents]


def _add_data_file(files: dict[str, bytes], path: str, found: RuleFiles, rules_file: str, source: Path) -> bool:
    data = next((data for data in map(found.read, _places(rules_file, path)) if data is not None), None)
    if data is None:
        return False
    data = data and _plain(data)
    if files.setdefault(path, data) != data:
        raise InputError(f"The rules {source} use two different files that are both called {path}. Rename one of them.")
    return True
