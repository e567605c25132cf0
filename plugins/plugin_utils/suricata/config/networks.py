"""Networks in Suricata's notation."""

from __future__ import annotations

import contextlib
import ipaddress
import re
from collections.abc import Iterator, Mapping
from typing import Any

_TOKEN = re.compile(r"[\[\]!]|[^\s\[\]!,]+")
_ADDRESS = re.compile(
    r"(?<![\w.:])(?:\d{1,3}(?:\.\d{1,3}){3}(?:-[\d.]+)?|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)(?:/[\d.]+)?"
)
_MOST_VARIABLES_DEEP = 20


def flatten_group(name: str, groups: Mapping[str, Any]) -> str:
    """As the factor home_net has it: networks and `!` networks, without brackets or variables. Raises ValueError."""
    return ",".join(dict.fromkeys(_entries(name, groups, negated=False, depth=0)))


def networks_in(text: str) -> set[str]:
    """Every address and network that a text mentions."""
    found: set[str] = set()
    for candidate in set(_ADDRESS.findall(text)):
        with contextlib.suppress(ValueError):
            found.update(_networks(candidate))
    return found


def _entries(name: str, groups: Mapping[str, Any], negated: bool, depth: int) -> Iterator[str]:
    if not isinstance(groups.get(name), str) or depth > _MOST_VARIABLES_DEEP:
        raise ValueError(f"{name} is not one line of networks, or refers to itself")
    enclosing, pending = [negated], False
    for token in _TOKEN.findall(groups[name]):
        is_negated, pending = enclosing[-1] != pending, token == "!" and not pending
        if token == "[":
            enclosing.append(is_negated)
        elif token == "]":
            del enclosing[max(1, len(enclosing) - 1) :]
        elif token.startswith("$"):
            yield from _entries(token[1:], groups, is_negated, depth + 1)
        elif token.lower() == "any" and not is_negated:
            yield "any"
        elif token != "!":
            yield from ("!" * is_negated + network for network in _networks(token))


def _networks(text: str) -> list[str]:
    first, __, last = text.partition("-")
    if not last:
        return [str(ipaddress.ip_network(text, strict=False))]
    try:
        return list(map(str, ipaddress.summarize_address_range(*map(ipaddress.ip_address, (first, last)))))
    except TypeError as error:
        raise ValueError(error) from None
