"""The files that a user's configuration names beside its rules: thresholds, reputation lists, datasets and scripts."""

from __future__ import annotations

import copy
import hashlib
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from ....module_utils.trial.folders import DATA, RULES
from ...input_cache import cached
from ..rule_files import plain_text
from ..rules import pack
from .networks import networks_in
from .sensor import Sensor
from .tree import Tree, get, is_on, leaves

# The engine's command line names these. Without the key, Suricata looks for that name beside its configuration.
TABLES = {
    "threshold-file": "threshold.config",
    "classification-file": "classification.config",
    "reference-config-file": "reference.config",
}
DATABASES = ("magic-file", "geoip-database")
BY_ADDRESS = ("address-groups", "bpf-filter", "host-os-policy", "server-config", "host-config")
# Stands for the archive's folder on the receiver, until its name is known.
HERE = "\0"


@dataclass
class SideFiles:
    # The configuration, with the paths that the files have in a trial.
    tree: Tree
    archive: str
    # The paths that the copy lacks, by key.
    missing: dict[str, str]
    # The addresses that the configuration and its files tell apart.
    networks: set[str]

    @property
    def name(self) -> str:
        return Path(self.archive).name.removesuffix(".tar.gz")


@dataclass
class _Gathering:
    sensor: Sensor
    files: dict[str, bytes] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)

    def take(self, key: str, path: str, name: str, is_text: bool = True) -> bool:
        if found := self.sensor.folder.find(path):
            content = found.read_bytes()
            self.files[name] = content and plain_text(content) if is_text else content
        else:
            self.missing[key] = ", ".join(filter(None, [self.missing.get(key), path]))
        return bool(found)


def gather_side_files(sensor: Sensor, cache_dir: Path) -> SideFiles:
    tree, found = copy.deepcopy(sensor.tree), _Gathering(sensor)
    for key, name in TABLES.items():
        if path := tree.pop(key, None):
            found.take(key, path, name)
        elif (sensor.files[0].parent / name).is_file():
            found.take(key, name, name)
    for key in [key for key in DATABASES if tree.get(key)]:
        name = PurePosixPath(path := tree.pop(key)).name
        if found.take(key, path, name, is_text=False):
            tree[key] = f"{HERE}/{name}"
    _take_reputation(tree, found)
    _take_datasets(tree, found)
    _take_scripts(tree, found)

    digests = [(name, hashlib.sha256(content).hexdigest()) for name, content in sorted(found.files.items())]
    folder, facts = cached(cache_dir, f"side files {digests}", lambda into: pack(found.files, into))
    settings = (str(value) for key, value in leaves(tree) if key.endswith(BY_ADDRESS))
    lists = (text for name, text in found.files.items() if name.startswith(("threshold", "reputation/", f"{DATA}/")))
    named = networks_in(" ".join([*settings, *(text.decode("latin-1") for text in lists)]))
    side = SideFiles(tree, str(folder / facts["name"]), found.missing, named)
    side.tree = _placed(tree, str(RULES / side.name))
    return side


def _take_reputation(tree: Tree, found: _Gathering) -> None:
    key = "reputation-categories-file"
    if (path := tree.pop(key, None)) and found.take(key, path, "categories.txt"):
        tree[key] = f"{HERE}/categories.txt"
    folder, kept = tree.pop("default-reputation-path", None) or "", []
    for number, name in enumerate(tree.pop("reputation-files", None) or [], 1):
        packed = f"reputation/{number}-{PurePosixPath(name).name}"
        if found.take("reputation-files", str(PurePosixPath(folder, name)), packed):
            kept.append(f"{HERE}/{packed}")
    if kept:
        tree["reputation-files"] = kept


def _take_datasets(tree: Tree, found: _Gathering) -> None:
    """Put the datasets in the folder of which each trial gets a new copy."""
    folder = tree.pop("default-data-dir", None) or "/var/lib/suricata/data"
    for number, (name, dataset) in enumerate((tree.get("datasets") or {}).items(), 1):
        for key in ("load", "state", "save"):
            if isinstance(dataset, dict) and isinstance(path := dataset.get(key), str):
                dataset[key] = f"{number}-{key}-{PurePosixPath(path).name}"
                if key != "save":
                    found.take(f"datasets.{name}.{key}", str(PurePosixPath(folder, path)), f"{DATA}/{dataset[key]}")


def _take_scripts(tree: Tree, found: _Gathering) -> None:
    for output in tree.get("outputs") or []:
        if is_on(get(output, "lua.enabled")):
            lua, kept = output["lua"], []
            for name in lua.get("scripts") or []:
                path = PurePosixPath(lua.get("scripts-dir") or "", name)
                kept += [path.name] * found.take("outputs.lua.scripts", str(path), f"scripts/{path.name}")
            lua.update({"scripts-dir": f"{HERE}/scripts", "scripts": kept, "enabled": "yes" if kept else "no"})


def _placed(tree: Any, folder: str) -> Any:
    if isinstance(tree, dict):
        return {key: _placed(value, folder) for key, value in tree.items()}
    if isinstance(tree, list):
        return [_placed(item, folder) for item in tree]
    return tree.replace(HERE, folder) if isinstance(tree, str) else tree
