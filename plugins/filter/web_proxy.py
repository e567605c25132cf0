# GNU General Public License v3.0 or later; see LICENSE.
"""The proxy through which the controller reaches apt's mirrors."""

from __future__ import annotations

DOCUMENTATION = """
name: web_proxy
short_description: Name the controller's HTTP proxy for some addresses
description: Reads E(http_proxy) and E(no_proxy).
author: The suribench maintainers (!UNKNOWN)
options:
  _input: {description: Addresses as C(host:port)., type: list, elements: str, required: true}
"""

EXAMPLES = """
proxy: "{{ ['mirror.example:80'] | suribench.lab.web_proxy }}"
"""

RETURN = """
_value: {description: "The proxy's URL, or an empty string if none of the addresses needs one.", type: str}
"""

import os
from collections.abc import Callable
from urllib.request import proxy_bypass


def web_proxy(addresses: list[str]) -> str:
    proxy = os.environ.get("http_proxy", "")
    return proxy if proxy.startswith("http://") and not all(map(proxy_bypass, addresses)) else ""


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        return {"web_proxy": web_proxy}
