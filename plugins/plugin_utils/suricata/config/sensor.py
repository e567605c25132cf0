"""A user's own suricata.yaml, and what it decides where the matrix is silent."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from ... import plain_yaml
from ...errors import InputError
from ...generators import generator_of
from ...traffic.addresses import any_at_home, number
from .base import parse_config
from .copy_folder import CopiedFolder
from .networks import flatten_group
from .secrets import without_secrets
from .tree import Tree, get, is_on, leaves

# The built-in trace's clients.
BUILTIN_HOME, BUILTIN_CLIENT = "198.18.0.0/16", number(bytes([198, 18, 0, 1]))
CAPTURE_METHODS = ("af-packet", "af-xdp", "netmap", "dpdk", "pfring")
# The keys below these are names of the user's own.
NAMES = ("address-groups", "port-groups", "datasets")


def _matches(pattern: str) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and bool(re.fullmatch(pattern, value, re.IGNORECASE))


def _list_of(kind: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(isinstance(item, kind | None) for item in value)


# What suribench reads itself: a pattern of keys, a test of their value, and what belongs there.
SHAPES: list[tuple[str, Callable[[Any], bool], str]] = [
    (
        r"vars(\.\w+-groups)?|threading|stats|detect|stream|datasets|security",
        lambda v: isinstance(v, dict),
        "a section",
    ),
    (r"af-packet|outputs", _list_of(dict), "a list of sections"),
    (r"rule-files|reputation-files|outputs\.lua\.scripts", _list_of(str), "a list of files"),
    (r"runmode", _matches("workers|autofp|single"), "workers, autofp or single"),
    (r"af-packet\.threads", _matches(r"\d+|auto"), "a count or auto"),
    (
        r"af-packet\.(ring-size|block-timeout)|max-pending-packets|.*worker-cpu-set\.threads",
        _matches(r"\d+"),
        "a count",
    ),
    (r"threading\.detect-thread-ratio", _matches(r"\d*\.?\d+"), "a number"),
    (
        r".*(worker|detect)-cpu-set\.cpu",
        lambda v: isinstance(v, list) and all(map(_matches(r"all|\d+(-\d+)?"), v)),
        "a list of CPUs",
    ),
    (
        r"(af-packet\.)?bpf-filter|(?!pcap)[\w-]+-file|default-\w+-path",
        lambda v: isinstance(v, str),
        "one line of text",
    ),
]


@dataclass
class Sensor:
    # As the matrix names it.
    label: str
    # The file, and those that it includes.
    files: list[Path]
    tree: Tree

    @property
    def folder(self) -> CopiedFolder:
        return CopiedFolder(self.files[0].parent)

    def rule_path(self, name: str) -> str:
        return str(PurePosixPath(self.tree.get("default-rule-path") or "", name))

    @cached_property
    def rule_files(self) -> dict[str, list[Path]]:
        """For each entry of `rule-files`, the files that the copy has."""
        names = filter(None, self.tree.get("rule-files") or [])
        return {name: self.folder.find_all(self.rule_path(name)) for name in names}

    @cached_property
    def home_net(self) -> str | None:
        groups = get(self.tree, "vars.address-groups") or {}
        try:
            return flatten_group("HOME_NET", groups) or None if "HOME_NET" in groups else None
        except ValueError as error:
            raise self.bad_value("vars.address-groups.HOME_NET", groups["HOME_NET"], f"networks ({error})") from None

    @property
    def is_inline(self) -> bool:
        methods = ((key, value) for method in CAPTURE_METHODS for key, value in leaves(self.tree.get(method)))
        forwards = any(key.endswith("copy-mode") and value in ("ips", "tap") for key, value in methods)
        return forwards or is_on(get(self.tree, "stream.inline")) or bool(get(self.tree, "nfq.mode"))

    def factors(self, named: dict[str, Any]) -> dict[str, Any]:
        """The factors that the file decides for a cell, given the ones that the matrix has named."""
        is_made_up = named.get("trace", "builtin") == "builtin" or not generator_of(named).uses_trace
        home_net = self.home_net
        if home_net and is_made_up and not any_at_home([BUILTIN_CLIENT], home_net.split(",")):
            home_net = ",".join(
                entry for entry in (*home_net.split(","), BUILTIN_HOME) if not entry.startswith("!198.18")
            )
        # A sensor's rules are required with a real trace. With built-in traffic, the built-in rules may stand in.
        has_rules = any(self.rule_files.values()) or (self.rule_files and not is_made_up)
        found = {
            "home_net": home_net,
            "runmode": (self.tree.get("runmode") or "").lower(),
            "rules": has_rules and self.label,
        }
        return {name: value for name, value in found.items() if value}

    def bad_value(self, key: str, value: Any, wanted: str) -> InputError:
        line = re.compile(rf"^[^#\n]*\b{re.escape(key.rpartition('.')[2])} *:".encode(), re.MULTILINE)
        file = next((file for file in reversed(self.files) if line.search(plain_yaml.read(file))), self.files[0])
        shown = f"'{value}'" if isinstance(value, str) else "what it has"
        return InputError(f"{file}: {key} cannot be {shown}. Write {wanted} there.")


def read_sensor(label: str, path: Path) -> Sensor:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give base_config a suricata.yaml, or minimal, or stock.")
    files = [path]
    sensor = Sensor(label, files, without_secrets(_as_read(parse_config(plain_yaml.read(path), str(path), files))))
    if sensor.tree.get("vars") is None:
        raise InputError(f"{path} has no 'vars', so it is no whole suricata.yaml. For single settings, use config.KEY.")
    for key, value in leaves(sensor.tree):
        for pattern, fits, wanted in SHAPES:
            if value is not None and re.fullmatch(pattern, key) and not fits(value):
                raise sensor.bad_value(key, value, wanted)
    return sensor


def _as_read(tree: Any, parent: str = "") -> Any:
    """Suricata takes an underscore in a key for a hyphen."""
    if isinstance(tree, list):
        return [_as_read(item) for item in tree if item is not None]
    if not isinstance(tree, dict):
        return tree
    keys = {key: key if parent in NAMES else str(key).replace("_", "-") for key in tree}
    return {name: _as_read(tree[key], name) for key, name in keys.items()}
