"""Pack a user's rules, or the built-in ones, into the archive that receivers get."""

import gzip
import hashlib
import io
import posixpath
import re
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from ...module_utils.trial.folders import DATA
from ..archives import leaves_folder
from ..errors import InputError
from ..input_cache import cached, remembered_digest
from ..traffic.addresses import GEOIP
from . import builtin_rules
from .config.networks import networks_in
from .config.sensor import Sensor
from .rule_files import RuleFiles, is_tarball, open_rule_files, plain_text

RULES_FILE = "suribench.rules"
CONFIG_FILES = ("classification.config", "reference.config", "threshold.config")

_RULE = re.compile(rb"(?:alert|pass|drop|reject\w*|config|accept)(?::\w+)?\s+\S+\s(?>.*?(?:->|<>|=>)).*\(")
# A keyword that names a file; and in a dataset, each option that does.
_FILE_KEYWORD = re.compile(
    rb"""([;(]\s*(?:filemd5|filesha1|filesha256|lua|luajit|luaxform)\s*:\s*+!?\s*+"?)([^;,"]+)"""
)
_DATASET = re.compile(rb"[;(]\s*(?:dataset|datarep)\s*:[^;(]*")
_DATASET_FILE = re.compile(rb"""(,\s*(load|state|save)\s++"?)([^;,"]+)""")


@dataclass(frozen=True)
class Ruleset:
    source: str  # what the user gave, or "builtin"
    archive: str  # a .tar.gz, named by its content
    sha256: str  # of the archive's content, since zlib builds compress differently
    enabled: int
    files: list[str]
    notes: list[str]
    # The addresses that its rules, thresholds and datasets tell apart.
    networks: list[str]


def prepare_rules(source: Path | Sensor | None, cache_dir: Path) -> Ruleset:
    """Gather the rules, and the files that they need, in one archive. None stands for the built-in rules."""
    if source is None:
        folder, facts = cached(cache_dir, "builtin rules", _pack_builtin)
    elif isinstance(source, Path) and is_tarball(source):
        key = f"rules tarball {remembered_digest(source, cache_dir)}"
        folder, facts = cached(cache_dir, key, lambda into: _pack_rules(*_gather(source), into))
    else:
        # Only the rules can tell which other files belong to them, so they are read each time.
        files, notes = _gather(source)
        key = f"rules {notes} {[(name, hashlib.sha256(data).hexdigest()) for name, data in sorted(files.items())]}"
        folder, facts = cached(cache_dir, key, lambda into: _pack_rules(files, notes, into))
    return Ruleset(
        source=str(_path_of(source) if source else "builtin"), archive=str(folder / facts.pop("name")), **facts
    )


def pack(files: dict[str, bytes], folder: Path) -> dict[str, Any]:
    """Write an archive that is named by its content."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name, data in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    sha256 = hashlib.sha256(content.getvalue()).hexdigest()
    name = f"{sha256[:16]}.tar.gz"
    (folder / name).write_bytes(gzip.compress(content.getvalue(), compresslevel=3, mtime=0))
    return {"name": name, "sha256": sha256}


def _path_of(source: Path | Sensor) -> Path:
    return source.files[0] if isinstance(source, Sensor) else source


def _pack_builtin(folder: Path) -> dict[str, Any]:
    return _pack_rules({RULES_FILE: builtin_rules.generate().encode()}, [], folder)


def _pack_rules(files: dict[str, bytes], notes: list[str], folder: Path) -> dict[str, Any]:
    headers = b" ".join(rule.partition(b"(")[0] for rule in files[RULES_FILE].splitlines())
    lists = (text for name, text in files.items() if name != RULES_FILE)
    networks = sorted(networks_in(b" ".join([headers, *lists]).decode("latin-1")))
    networks += [GEOIP] * bool(re.search(rb"[;(]\s*geoip\s*:", files[RULES_FILE]))
    facts = {"enabled": files[RULES_FILE].count(b"\n"), "files": sorted(files), "notes": notes, "networks": networks}
    return pack(files, folder) | facts


def _gather(origin: Path | Sensor) -> tuple[dict[str, bytes], list[str]]:
    """Return the files of the archive, and the notes."""
    lines: list[bytes] = []
    source = _path_of(origin)
    with open_rule_files(origin) as found:
        data = _DataFiles(found, source)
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
            lines += [data.take_from(b"\n".join(enabled), name)] * bool(enabled)
        for config in () if found.is_of_sensor else CONFIG_FILES:
            places = dict.fromkeys(place for name in found.rules for place in _places(name, config))
            texts = dict.fromkeys(plain_text(text) for text in map(found.read, places) if text is not None)
            if texts:
                data.files[config] = b"".join(texts)
    if not lines:
        raise InputError(f"No rule is enabled in {source}. Remove the # before the rules to test, or give other rules.")
    # A name need not be UTF-8, and sweep.json must be.
    notes = [note.encode(errors="surrogateescape").decode(errors="backslashreplace") for note in data.notes]
    return {**data.files, RULES_FILE: b"\n".join(lines) + b"\n"}, list(dict.fromkeys(notes))


@dataclass
class _DataFiles:
    """The lists, datasets and scripts that rules name."""

    found: RuleFiles
    source: Path
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def take_from(self, rules: bytes, rules_file: str) -> bytes:
        """Return the rules with the paths that those files have in a trial."""

        def in_dataset(dataset: re.Match[bytes]) -> bytes:
            return _DATASET_FILE.sub(lambda m: m[1] + self._take(m[3], rules_file, m[2].decode()), dataset[0])

        return _DATASET.sub(in_dataset, _FILE_KEYWORD.sub(lambda m: m[1] + self._take(m[2], rules_file, "load"), rules))

    def _take(self, typed: bytes, rules_file: str, use: str) -> bytes:
        """What Suricata writes to goes to the folder of which each trial gets a new copy."""
        path = posixpath.normpath(typed.strip().decode(errors="surrogateescape"))
        is_outside, shown = (
            leaves_folder(path),
            PurePosixPath(rules_file).name if self.found.is_of_sensor else rules_file,
        )
        places = [path] if self.found.is_of_sensor else [] if is_outside else _places(rules_file, path)
        data = next((data for data in map(self.found.read, places * (use != "save")) if data is not None), None)
        if data is None and use == "load":
            why = (
                "outside the rules; it must exist on the receiver"
                if is_outside
                else "which is not among the rules' files"
            )
            self.notes.append(f"{shown} refers to {path}, {why}.")
            return typed
        if data is None and use == "state":
            self.notes.append(
                f"{shown} refers to {path}, which is not among the rules' files. That dataset starts empty."
            )
        name = "_".join(part for part in path.split("/") if part not in ("", "..")) if is_outside else path
        data = plain_text(data) if data else b""
        if self.files.setdefault(name if use == "load" else f"{DATA}/{name}", data) != data:
            raise InputError(
                f"The rules {self.source} use two different files that are both called {path}. Rename one of them."
            )
        return name.encode(errors="surrogateescape") if is_outside else typed


def _enabled_lines(text: bytes) -> Iterator[bytes]:
    """Join continued lines and skip comments. Suricata itself would skip an indented rule without a word."""
    pending: list[bytes] = []
    for line in io.BytesIO(plain_text(text) + b"\n"):
        line = line.rstrip()
        if line.lstrip().startswith(b"#"):
            continue
        if line.endswith(b"\\"):
            pending.append(line[:-1])
            continue
        if rule := b"".join([*pending, line]).strip():
            yield rule
        pending.clear()


def _places(rules_file: str, path: str) -> list[str]:
    """List where a file that belongs to some rules may lie: beside them, or in a folder of the set above."""
    return [str(folder / path) for folder in PurePosixPath(rules_file).parents]
