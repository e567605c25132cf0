# GNU General Public License v3.0 or later; see LICENSE.
"""Where apt finds a PPA."""

from __future__ import annotations

DOCUMENTATION = """
name: ppa_address
short_description: Name the address at which apt finds a PPA
description: Gives the address that a deb822 source needs for each PPA.
author: The suribench maintainers (!UNKNOWN)
options:
  _terms: {description: "Each PPA, as C(OWNER/NAME).", type: list, elements: str, required: true}
"""

EXAMPLES = """
uris: "{{ lookup('suribench.lab.ppa_address', 'oisf/suricata-stable') }}"
"""

RETURN = """
_raw: {description: The addresses., type: list, elements: str}
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.ansible_internals import ppa_server


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[str]:
        return [f"{ppa_server()}/{ppa}/ubuntu" for ppa in terms]
