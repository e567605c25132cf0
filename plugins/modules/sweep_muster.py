# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action sweep_muster."""

DOCUMENTATION = """
module: sweep_muster
short_description: Find the pairs whose hosts have all answered
description:
  - Returns their C(hosts), and fails if there is none.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
options:
  pairs: {description: "From each receiver to its senders.", type: dict, required: true}
  cleared: {description: "The result of M(suribench.lab.trial_reset), by host name.", type: dict, required: true}
"""

EXAMPLES = """
- name: Find the pairs whose hosts have all answered
  suribench.lab.sweep_muster:
    pairs: {sensor: [generator]}
    cleared: "{{ cleared }}"
"""
