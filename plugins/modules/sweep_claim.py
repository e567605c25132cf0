"""The manual of the action sweep_claim."""

DOCUMENTATION = """
module: sweep_claim
short_description: Keep a second sweep of this controller off the hosts
description:
  - Fails, naming the process, if a run that is still alive has claimed one of the hosts.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers
options:
  hosts: {description: "What M(suribench.lab.host_info) returned, by host name.", type: dict, required: true}
  cache: {description: "Where claims are kept.", type: path, required: true}
"""

EXAMPLES = """
- name: Keep a second sweep of this controller off the hosts
  suribench.lab.sweep_claim:
    hosts: "{{ facts }}"
    cache: ~/.cache/suribench
"""
