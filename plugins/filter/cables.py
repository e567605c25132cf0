# GNU General Public License v3.0 or later; see LICENSE.
"""The cables of a receiver."""

from __future__ import annotations

DOCUMENTATION = """
name: cables
short_description: List the cables between a receiver and its senders
description:
  - The senders take the receiver's test interfaces in turn. Where those run out, they share them through a switch.
author: The suribench maintainers (!UNKNOWN)
positional: hostvars
options:
  _input: {description: The receiver's name., type: str, required: true}
  hostvars: {description: The variable of that name., type: dict, required: true}
"""

EXAMPLES = """
cables: "{{ 'sensor' | suribench.lab.cables(hostvars) }}"
"""

RETURN = """
_value: {description: "Each cable's C(sender) and its interface C(source), and C(receiver) and C(target).", type: list}
"""

from collections.abc import Callable

from ..plugin_utils.design.pair import HostVars, cables_of


def cables(receiver: str, hostvars: HostVars) -> list[dict[str, str]]:
    return [{**cable._asdict(), "receiver": receiver} for cable in cables_of(receiver, hostvars)]


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        return {"cables": cables}
