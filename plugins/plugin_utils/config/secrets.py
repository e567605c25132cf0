"""Keeping a configuration's secrets out of a trial, whose folder people publish."""

from __future__ import annotations

import re
from typing import Any

REMOVED = "(removed)"
_SECRET_KEY = re.compile(
    r"pass(word|wd|phrase)|secret|token|credential|api-?key|(^|[-.])(auth|authorization|key|pass|pwd|psk|user(name)?)$",
    re.IGNORECASE,
)
# In a URL: a user and a password, or a query.
_SECRET_PART = re.compile(r"(?<=://)[^/\s@]+(?=@)|(?<=\?)\S+=\S+")
# Of a setting such as `pgsql.passwords`, which says whether to log them.
_SWITCHES = ("yes", "no", "true", "false", "on", "off")
# Rules name these, and they hold only addresses and ports.
_KEPT = ("vars",)


def without_secrets(tree: Any, key: str = "") -> Any:
    """Every output of a trial is a local file, so Suricata needs none of them."""
    if isinstance(tree, dict) and key not in _KEPT:
        # An output's section for a server, such as `redis`, has the name of its file type.
        servers = ("redis", "kafka", tree.get("filetype"))
        inherits = bool(_SECRET_KEY.search(key))
        return {
            name: REMOVED if name in servers and value else without_secrets(value, key if inherits else str(name))
            for name, value in tree.items()
        }
    if isinstance(tree, list):
        return [without_secrets(item, key) for item in tree]
    if isinstance(tree, str) and tree.lower() not in _SWITCHES:
        return REMOVED if _SECRET_KEY.search(key) else _SECRET_PART.sub(REMOVED, tree) if "://" in tree else tree
    return tree
