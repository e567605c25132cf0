# GNU General Public License v3.0 or later; see LICENSE.
"""Where the controller keeps what it downloads and prepares."""

from __future__ import annotations

DOCUMENTATION = """
name: cache_folder
short_description: Name the user's cache folder for suribench
description: That is C(suribench) in E(XDG_CACHE_HOME), or else in C(~/.cache).
author: The suribench maintainers (!UNKNOWN)
"""

EXAMPLES = """
cache: "{{ lookup('suribench.lab.cache_folder') }}"
"""

RETURN = """
_raw: {description: The folder., type: list, elements: path}
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.controller import cache_folder


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[str]:
        return [str(cache_folder())]
