"""Reading a whole suricata.yaml: the build's own, or a user's."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

import yaml

from .. import plain_yaml
from ..errors import InputError
from .tree import Tree, merge

MOST_INCLUDES = 50


def parse_config(text: str | bytes, origin: str, folder: Path | None = None, seen: list[Path] | None = None) -> Tree:
    """Files named by `include` are read from `folder`, since the receiver gets one file. `seen` gathers them."""
    seen = [] if seen is None else seen

    def included(name: str) -> Tree:
        if folder is None or not (path := folder / name).is_file():
            raise InputError(
                f"{origin} includes {name}, which cannot be read. Put that file beside it, or paste it in."
            )
        seen.append(path)
        if len(seen) > MOST_INCLUDES:
            raise InputError(
                f"{origin} includes {name}, and so passes the limit of {MOST_INCLUDES} includes in all. "
                "Check that no file includes itself."
            )
        return parse_config(plain_yaml.read(path), str(path), path.parent, seen)

    class Loader(plain_yaml.Loader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
            tree: Tree = {}
            for key_node, value_node in node.value:
                key, value = self.construct_object(key_node), self.construct_object(value_node, deep=True)
                if key == "include":
                    for name in value if isinstance(value, list) else [value]:
                        tree = tree | included(str(name))
                elif isinstance(key, str) and "." in key and isinstance(tree.get(key.partition(".")[0]), dict):
                    # From Suricata 7, a dotted key overrides a part of what stands above it.
                    nested: Any = value
                    for part in reversed(key.split(".")):
                        nested = {part: nested}
                    tree = merge(tree, nested)
                else:
                    tree[key] = value
            return tree

    Loader.add_constructor("!include", lambda loader, node: included(node.value))
    try:
        tree = plain_yaml.load(text, origin, Loader)
    except (yaml.YAMLError, TypeError) as error:
        raise InputError(f"{origin} is not valid YAML: {' '.join(str(error).split())}. Correct it.") from None
    if not isinstance(tree, dict):
        raise InputError(f"{origin} is no suricata.yaml. Give base_config such a file, or minimal, or stock.")
    return tree


@functools.cache
def parse_stock(text: str | None, build: str) -> Tree:
    """Empty for a build that has no file of its own."""
    return parse_config(text, f"The suricata.yaml of the build {build}") if text else {}


def read_base(path: Path) -> Tree:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give base_config a suricata.yaml, or minimal, or stock.")
    tree = parse_config(plain_yaml.read(path), str(path), path.parent)
    if not isinstance(tree.get("vars"), dict):
        raise InputError(f"{path} has no 'vars', so it is no whole suricata.yaml. For single settings, use config.KEY.")
    return tree
