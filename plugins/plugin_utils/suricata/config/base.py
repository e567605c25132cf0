"""Reading a whole suricata.yaml: the build's own, or a user's."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

import yaml

from ... import plain_yaml
from ...errors import InputError
from .copy_folder import CopiedFolder
from .tree import Tree, merge

MOST_INCLUDES = 50


def parse_config(text: str | bytes, origin: str, files: list[Path] | None = None) -> Tree:
    """The receiver gets one file, so `include` is resolved here: near the first of `files`, to which each is added."""
    tree = _parse(text, origin, files or [])
    if not isinstance(tree, dict):
        raise InputError(f"{origin} is no suricata.yaml. Give base_config such a file, or minimal, or stock.")
    try:
        return _undotted(tree)
    except TypeError as error:
        raise InputError(f"{origin}: {error}. Correct it.") from None


def _undotted(node: Any) -> Any:
    """From Suricata 7, a dotted key overrides a part of what stands above it."""
    if isinstance(node, list):
        return list(map(_undotted, node))
    if not isinstance(node, dict):
        return node
    tree: Tree = {}
    for key, value in node.items():
        tree.pop(key, None)
        _lay(tree, key, _undotted(value))
    return tree


def _lay(node: Any, key: Any, value: Any) -> None:
    name: Any
    name, dot, rest = key.partition(".") if isinstance(key, str) else (key, "", "")
    if isinstance(node, list):
        if not name.isdigit():
            raise TypeError(f"the dotted key {key} leads into a list, whose items go by their numbers")
        name = min(int(name), len(node))
        node += [{}] * (name == len(node))
    elif dot and isinstance(node.get(name), str):
        name, dot = key, ""
    old = node[name] if isinstance(node, list) else node.get(name)
    if dot:
        # An item such as `- alert` has no settings yet.
        node[name] = {old: None} if isinstance(old, str) else old or ([] if rest.split(".")[0].isdigit() else {})
        _lay(node[name], rest, value)
    elif isinstance(old, dict) and isinstance(value, dict):
        node[name] = merge(old, value)
    else:
        node[name] = value


def _parse(text: str | bytes, origin: str, files: list[Path]) -> Any:
    def included(name: str) -> Any:
        folders = (CopiedFolder(file.parent) for file in (*files[:1], *files[-1:]))
        if not (path := next(filter(None, (folder.find(name) for folder in folders)), None)):
            raise InputError(
                f"{origin} includes {name}, which cannot be read. Put that file beside it, or paste it in."
            )
        files.append(path)
        if len(files) > 1 + MOST_INCLUDES:
            raise InputError(
                f"{origin} includes {name}, and so passes the maximum of {MOST_INCLUDES} includes in all. "
                "Check that no file includes itself."
            )
        return _parse(plain_yaml.read(path), str(path), files)

    class Loader(plain_yaml.Loader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
            tree: Tree = {}
            # An included file may hold a list, as that of `rule-files` does.
            items: list[Any] = []
            for key_node, value_node in node.value:
                key, value = self.construct_object(key_node), self.construct_object(value_node, deep=True)
                names = filter(None, value if isinstance(value, list) else [value]) if key == "include" else None
                for content in [{key: value}] if names is None else (included(str(name)) or {} for name in names):
                    if isinstance(content, list):
                        items += content
                    else:
                        # The order decides whether a dotted key overrides a section, or is replaced with it.
                        tree = {name: tree[name] for name in tree if name not in content} | content
            return items if items and not tree else tree

    Loader.add_constructor("!include", lambda loader, node: included(node.value))
    Loader.add_constructor(f"{plain_yaml.TYPE}map", Loader.construct_mapping)
    try:
        return plain_yaml.load(text, origin, Loader)
    except (yaml.YAMLError, TypeError) as error:
        raise InputError(f"{origin} is not valid YAML: {' '.join(str(error).split())}. Correct it.") from None


@functools.cache
def parse_stock(text: str | None, build: str) -> Tree:
    """Empty for a build that has no file of its own."""
    return parse_config(text, f"The suricata.yaml of the build {build}") if text else {}
