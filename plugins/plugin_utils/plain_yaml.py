"""YAML in which every value stays the text that was typed, as Suricata reads it."""

from __future__ import annotations

import re
from typing import Any

import yaml

NULL = "tag:yaml.org,2002:null"
ONLY_NULL: Any = {first: [(NULL, re.compile(r"^(~|null|Null|NULL|)$"))] for first in ("~", "n", "N", "")}


class Loader(yaml.CSafeLoader):
    """YAML 1.1 would turn `no` into false, `010` into 8, `1:30` into 90 and `4.10` into 4.1."""

    yaml_implicit_resolvers = ONLY_NULL


class Dumper(yaml.CSafeDumper):
    yaml_implicit_resolvers = ONLY_NULL

    def ignore_aliases(self, data: Any) -> bool:
        return True


def dump(document: Any) -> str:
    """The text of a file that Suricata accepts; it insists on the version line."""
    return yaml.dump(document, Dumper=Dumper, version=(1, 1), sort_keys=False, allow_unicode=True, width=1 << 20)
