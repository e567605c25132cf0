"""YAML in which every value stays the text that was typed, as Suricata reads it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError

MOST_BYTES = 4 << 20
# libyaml recurses without a limit of its own.
MOST_LEVELS = 50
TYPE = "tag:yaml.org,2002:"
NULL = f"{TYPE}null"
ONLY_NULL: Any = {first: [(NULL, re.compile(r"^(~|null|Null|NULL|)$"))] for first in ("~", "n", "N", "")}


class Loader(yaml.CSafeLoader):
    """YAML 1.1 would turn `no` into false, `010` into 8, `1:30` into 90 and `4.10` into 4.1."""

    yaml_implicit_resolvers = ONLY_NULL


class Dumper(yaml.CSafeDumper):
    yaml_implicit_resolvers = ONLY_NULL

    def ignore_aliases(self, data: Any) -> bool:
        return True


def read(path: Path) -> bytes:
    """Read no more of a file than `load` needs to accept it, or to refuse it as too large."""
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def load(text: str | bytes, origin: str, loader: type[Loader]) -> Any:
    """`origin` names the text, for a refusal."""
    if len(text) > MOST_BYTES:
        raise InputError(
            f"{origin} is larger than {MOST_BYTES >> 20} MiB, the size limit. Check that it is the right file."
        )
    _check_events(text, origin)
    return yaml.load(text, loader)


def _check_events(text: str | bytes, origin: str) -> None:
    """Refuse tags, deep nesting, and aliases that would grow too large when the result is walked."""
    size = 0
    anchored: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, Loader):
        if (tag := getattr(event, "tag", None) or "").startswith(TYPE) and tag != f"{TYPE}str":
            raise InputError(
                f"{origin} has the tag {tag.replace(TYPE, '!!')}, but every value is read as text. Remove it."
            )
        if isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = len(event.value) + 1
            size += anchored[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            # An alias inside the node that it names would expand without end.
            anchored[event.anchor] = MOST_BYTES
            unclosed.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, began = unclosed.pop()
            anchored[anchor] = size - began
        elif isinstance(event, yaml.AliasEvent):
            size += anchored.get(event.anchor, 0)
        if size > MOST_BYTES:
            raise InputError(
                f"{origin} has aliases that make it larger than {MOST_BYTES >> 20} MiB, the size limit. Use fewer."
            )
        if len(unclosed) > MOST_LEVELS:
            raise InputError(f"{origin} nests deeper than {MOST_LEVELS} levels, the nesting limit. Check its brackets.")


def dump(document: Any) -> str:
    """The text of a file that Suricata accepts; it insists on the version line."""
    return yaml.dump(document, Dumper=Dumper, version=(1, 1), sort_keys=False, allow_unicode=True, width=1 << 20)
