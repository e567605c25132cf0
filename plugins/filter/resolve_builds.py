# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
name: resolve_builds
short_description: Turn values of the suricata factor into definitions of builds
description: Fails, naming the cause, on an unknown name or a faulty entry of C(suricata_builds).
author: The suribench maintainers (!UNKNOWN)
positional: suricata_builds
options:
  _input:
    description: Values of the C(suricata) factor.
    type: list
    required: true
  suricata_builds:
    description: The inventory's own builds.
    type: dict
    required: true
"""

EXAMPLES = """
builds: "{{ ['package', '8'] | suribench.lab.resolve_builds(suricata_builds) }}"
"""

RETURN = """
_value:
  description: One definition for each distinct name.
  type: list
  elements: dict
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..plugin_utils.suricata.builds import resolve_build


def resolve_builds(names: list[object], suricata_builds: Mapping[Any, Any] | None) -> list[dict[str, Any]]:
    builds = (resolve_build(name, suricata_builds) for name in names)
    return list({build["name"]: build for build in builds}.values())


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"resolve_builds": resolve_builds}
