"""Options that the filters on tunings share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  _input: {description: The tuning's name., type: str, required: true}
  host: {description: The C(host) that M(suribench.lab.host_info) returns., type: dict, required: true}
  tuning_profiles: {description: The inventory's own tunings., type: dict}
"""
