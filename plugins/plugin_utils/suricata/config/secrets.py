"""Keeping a configuration's secrets out of a trial, whose folder people publish."""

from __future__ import annotations

import re
from typing import Any

REMOVED = "(removed)"
_SECRET_KEY = re.compile(
    r"pass(word|wd|phrase)|secret|token|credential|cookie|oinkcode|webhook|requirepass"
    r"|(key|(^|[-_.])(auth|authorization|dsn|keys|login|pass|pw|pwd|psk|salt|user(name)?))$",
    re.IGNORECASE,
)
# Any part of a URL may be the secret, even its path. The other patterns match headers and connection strings.
_SECRET_VALUE = re.compile(
    r"://|\bbearer\s|:[^\s@]+@\S|--[\w-]*(pass|token|secret|key)"
    r"|(pass(word|wd|phrase)|pwd|secret|token|key|authorization)[\"']?\s*[:=]",
    re.IGNORECASE,
)
# The values of a switch such as `pgsql.passwords`, which only says whether to log passwords.
_SWITCHES = ("yes", "no", "true", "false", "on", "off", "0", "1")
# The user names what is in these. A dataset called `leaked-passwords` is no secret, and the rules need it.
_OWN_NAMES = ("address-groups", "port-groups", "datasets", "server-config", "host-config")


def without_secrets(tree: Any, parent: str = "") -> Any:
    """Remove the secrets. Every output of a trial is a local file, so Suricata needs none of them."""
    if isinstance(tree, dict):
        return {
            name: REMOVED if _is_secret(str(name), tree, parent) else without_secrets(value, str(name))
            for name, value in tree.items()
        }
    if isinstance(tree, list):
        return [without_secrets(item, parent) for item in tree]
    return REMOVED if isinstance(tree, str) and _SECRET_VALUE.search(tree) else tree


def _is_secret(name: str, section: dict[str, Any], parent: str) -> bool:
    value, path = section.get(name), f"{parent}.{name}".split(".")
    if not value or str(value).lower() in _SWITCHES or path[-2] in _OWN_NAMES:
        return False
    if name == "value":
        return bool(_SECRET_KEY.search(str(section.get("name"))))
    # An output's section for a server, such as `redis`, has the name of its file type.
    servers = ("redis", "kafka", str(section.get("filetype")).replace("_", "-"))
    return path[-1] in servers or bool(_SECRET_KEY.search(path[-1] if set(path) & set(_OWN_NAMES) else name))
