# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action sweep_vet."""

DOCUMENTATION = """
module: sweep_vet
short_description: Accept or refuse a sweep by Suricata's own tests
description:
  - Fails on a configuration that Suricata refuses or would ignore, and lists the rules that it rejects.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
options:
  tests: {description: "The C(tests) that M(suribench.lab.engine_stage) returned.", type: dict, required: true}
  found: {description: "The C(found) that it returned.", type: dict, required: true}
"""

EXAMPLES = """
- name: Accept or refuse a sweep by Suricata's own tests
  suribench.lab.sweep_vet:
    tests: "{{ staged.tests }}"
    found: "{{ staged.found }}"
"""
