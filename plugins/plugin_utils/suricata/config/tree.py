"""A configuration as nested mappings and lists, addressed by dotted paths with list items by name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

Tree = dict[str, Any]

# The lists whose items are named, as in `- eve-log: {...}` or `- alert`.
NAMED_LISTS = ("outputs", "types", "cpu-affinity", "detect-engine", "server-config")


def merge(base: Tree, overlay: Tree) -> Tree:
    merged = dict(base)
    for key, value in overlay.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both else value
    return merged


def item_name(item: Any) -> Any:
    return next(iter(item), None) if isinstance(item, dict) else item


def get(tree: Any, path: str) -> Any:
    for part in path.split("."):
        if isinstance(tree, list):
            tree = next((item for item in tree if isinstance(item, dict) and item_name(item) == part), None)
        tree = tree.get(part) if isinstance(tree, dict) else None
    return tree


def put(tree: Tree, path: str, value: Any) -> None:
    """Set a value, making what leads to it. Of several list items with one name, the first counts."""
    *parents, last = path.split(".")
    node: Any = tree
    for part in parents:
        holder = _holder(node, part)
        if not isinstance(holder.get(part), dict | list):
            holder[part] = [] if part in NAMED_LISTS else {}
        node = holder[part]
    _holder(node, last)[last] = value


def leaves(tree: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each path with its value; a mapping or list stands before its content."""
    if isinstance(tree, dict):
        for key, value in tree.items():
            yield f"{prefix}{key}", value
            yield from leaves(value, f"{prefix}{key}.")
    elif isinstance(tree, list):
        for item in tree:
            yield from leaves(item, prefix)


def _holder(node: Tree | list[Any], name: str) -> Tree:
    if isinstance(node, dict):
        return node
    for index, item in enumerate(node):
        if item_name(item) == name:
            node[index] = item if isinstance(item, dict) else {name: None}
            return node[index]
    node.append({name: None})
    return node[-1]


def is_on(switch: Any) -> bool:
    return str(switch).lower() in ("yes", "true", "on", "1")
