"""Reading a whole suricata.yaml: the build's own, or a user's."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

import yaml

from .. import plain_yaml
from ..errors import InputError
from .copy_folder import CopiedFolder
from .tree import Tree, merge

MOST_INCLUDES = 50


def parse_config(text: str | bytes, origin: str, files: list[Path] | None = None) -> Tree:
    """The receiver gets one file, so `include` is resolved here: near the first of `files`, to which each is added."""
    tree = _parse(text, origin, files or [])
    if not isinstance(tree, dict):
        raise InputError(f"{origin} is no suricata.yaml. Give base_config such a file, or minimal, or stock.")
    return tree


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
                f"{origin} includes {name}, and so passes the limit of {MOST_INCLUDES} includes in all. "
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
                if key == "include":
                    for name in filter(None, value if isinstance(value, list) else [value]):
                        content = included(str(name)) or {}
                        tree, items = (tree, items + content) if isinstance(content, list) else (tree | content, items)
                elif isinstance(key, str) and "." in key and isinstance(tree.get(key.partition(".")[0]), dict):
                    # From Suricata 7, a dotted key overrides a part of what stands above it.
                    nested: Any = value
                    for part in reversed(key.split(".")):
                        nested = {part: nested}
                    tree = merge(tree, nested)
                else:
                    tree[key] = value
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
