"""Options that the filters on tuning profiles share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  _input: {description: The profile's name., type: str, required: true}
  host: {description: The C(host) that M(suribench.lab.host_info) returns., type: dict, required: true}
  tuning_profiles: {description: The inventory's own profiles., type: dict}
"""
