# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
name: oldest_kernel
short_description: Name the oldest kernel on which a host can do a tuning's XDP
description: Unlike P(suribench.lab.plan_tuning#filter), it does not mind that the running kernel is older.
author: The suribench maintainers (!UNKNOWN)
positional: host, tuning_profiles
extends_documentation_fragment: suribench.lab.profile_on_host
"""

EXAMPLES = """
oldest: "{{ 'septun2' | suribench.lab.oldest_kernel(described.host) }}"
"""

RETURN = """
_value:
  description: A version such as V(5.10), or an empty string if the tuning uses no XDP.
  type: str
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..plugin_utils.tuning import xdp
from ..plugin_utils.tuning.profiles import load_tuning


def oldest_kernel(name: str, host: Mapping[str, Any], tuning_profiles: Mapping[str, Any] | None = None) -> str:
    return xdp.oldest_kernel(load_tuning(name, tuning_profiles), host) or ""


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"oldest_kernel": oldest_kernel}
