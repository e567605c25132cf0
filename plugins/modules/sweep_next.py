"""The manual of the action sweep_next."""

DOCUMENTATION = """
module: sweep_next
short_description: List the trials of one round
description:
  - Returns C(trials), shuffled from the matrix's seed, with the retries of earlier rounds first.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers
options:
  round: {description: "The repetition that is due.", type: int, required: true}
"""

EXAMPLES = """
- name: List the trials of one round
  suribench.lab.sweep_next:
    round: 1
"""
