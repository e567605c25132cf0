# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action sweep_next."""

DOCUMENTATION = """
module: sweep_next
short_description: Hand a pair its next few trials
description:
  - Returns C(trials), each with the orders for its receiver and its sender, and C(done) once no pair has any left.
  - While only other pairs have work, it waits, and may return no trial.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
options:
  alive: {description: "The receivers that have not failed.", type: list, elements: str, required: true}
"""

EXAMPLES = """
- name: Take the next trials
  suribench.lab.sweep_next:
    alive: "{{ ansible_play_hosts }}"
"""
