# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
name: tuning_refusal
short_description: Say why a host cannot take a tuning
description: Gives the message that P(suribench.lab.plan_tuning#filter) would fail with, for a task to show alone.
author: The suribench maintainers (!UNKNOWN)
positional: host, tuning_profiles
extends_documentation_fragment: suribench.lab.profile_on_host
"""

EXAMPLES = """
refusal: "{{ 'septun2' | suribench.lab.tuning_refusal(described.host) }}"
"""

RETURN = """
_value:
  description: The cause and the remedy, or an empty string if the host can take the tuning.
  type: str
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..plugin_utils.errors import InputError
from ..plugin_utils.tuning.plan import plan_tuning


def tuning_refusal(name: str, host: Mapping[str, Any], tuning_profiles: Mapping[str, Any] | None = None) -> str:
    try:
        plan_tuning(name, {}, host, tuning_profiles)
    except InputError as error:
        return str(error)
    return ""


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"tuning_refusal": tuning_refusal}
