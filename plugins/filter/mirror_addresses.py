# GNU General Public License v3.0 or later; see LICENSE.
"""The addresses that apt connects to."""

from __future__ import annotations

DOCUMENTATION = """
name: mirror_addresses
short_description: List the C(host:port) of each web address in apt sources
description: The result suits OpenSSH's C(PermitRemoteOpen).
author: The suribench maintainers (!UNKNOWN)
options:
  _input: {description: The text of a sources list., type: str, required: true}
"""

EXAMPLES = """
addresses: "{{ 'deb http://mirror.example/debian trixie main' | suribench.lab.mirror_addresses }}"
"""

RETURN = """
_value: {description: "The addresses, each once.", type: list, elements: str}
"""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

DEFAULT_PORTS = {"http": 80, "https": 443}


def mirror_addresses(sources: str) -> list[str]:
    urls = map(urlsplit, re.findall(r"https?://\S+", sources))
    pairs = {(url.hostname or "", url.port or DEFAULT_PORTS[url.scheme]) for url in urls}
    return sorted(f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in pairs)


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        return {"mirror_addresses": mirror_addresses}
