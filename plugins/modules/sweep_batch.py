"""The manual of the action sweep_batch."""

DOCUMENTATION = """
module: sweep_batch
short_description: Hand over a few of a round's trials
description:
  - Returns C(trials), each with the orders for its receiver and its sender.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers
options:
  batch: {description: One of the C(batches) of M(suribench.lab.sweep_next)., type: int, required: true}
"""

EXAMPLES = """
- name: Take the first trials
  suribench.lab.sweep_batch:
    batch: 0
"""
