"""The manual of the action sweep_next."""

DOCUMENTATION = """
module: sweep_next
short_description: List the trials of one round
description:
  - Shuffles them from the matrix's seed, retries first, and returns C(batches) for M(suribench.lab.sweep_batch).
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
