# GNU General Public License v3.0 or later; see LICENSE.
"""The kernel arguments of a tuning on one host."""

from __future__ import annotations

DOCUMENTATION = """
name: boot_arguments
short_description: List the kernel arguments that a host is to boot with under a tuning
description: CPU isolation is optional, and is left out where the host may not or cannot boot with it.
author: The suribench maintainers (!UNKNOWN)
positional: host, tuning_profiles, allow_reboot
extends_documentation_fragment: suribench.lab.profile_on_host
options:
  allow_reboot: {description: Whether the host may be rebooted., type: bool, default: false}
"""

EXAMPLES = """
arguments: "{{ 'septun2' | suribench.lab.boot_arguments(described.host, {}, true) }}"
"""

RETURN = """
_value: {description: The arguments., type: list, elements: str}
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..plugin_utils.tuning import boot
from ..plugin_utils.tuning.plan import plan_tuning


def boot_arguments(
    name: str, host: Mapping[str, Any], tuning_profiles: Mapping[str, Any] | None = None, allow_reboot: bool = False
) -> list[str]:
    return boot.boot_arguments(plan_tuning(name, {}, host, tuning_profiles), host, allow_reboot)


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        return {"boot_arguments": boot_arguments}
