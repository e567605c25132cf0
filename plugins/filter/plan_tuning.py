# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
name: plan_tuning
short_description: Plan a tuning for one host
description: Fails, naming what the host lacks, if it cannot take an essential value of the tuning.
author: The suribench maintainers (!UNKNOWN)
positional: host, tuning_profiles, overrides
extends_documentation_fragment: suribench.lab.profile_on_host
options:
  overrides:
    description: Values of xdp, cluster_type, rss_key, rss_queues, nic_ring, capture_threads and runmode.
    type: dict
"""

EXAMPLES = """
plan: "{{ 'septun2' | suribench.lab.plan_tuning(described.host, tuning_profiles, {'xdp': 'soft'}) }}"
"""

RETURN = """
_value:
  description: The plan's C(factors), C(host), C(engine), C(kernel_args) and C(not_applied).
  type: dict
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from ..plugin_utils.tuning import plan


def plan_tuning(
    name: str,
    host: Mapping[str, Any],
    tuning_profiles: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    return asdict(plan.plan_tuning(name, overrides or {}, host, tuning_profiles))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"plan_tuning": plan_tuning}
