# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action sweep_schedule."""

DOCUMENTATION = """
module: sweep_schedule
short_description: Commit the trials that an earlier run could not, and share out those that are missing
description:
  - Shares the repetitions out among the pairs, and fails if their logs will not fit in the results folder.
  - Returns as C(spent) the logs that hosts need keep no longer.
  - Runs on the controller, as a step of the role C(sweep), after M(suribench.lab.sweep_open).
author: The suribench maintainers (!UNKNOWN)
options:
  attempts: {description: "How often this run tries a repetition.", type: int, required: true}
  busy_timeout_s: {description: "For how long every trial may be disturbed.", type: float, required: true}
  tolerances: {description: "As for M(suribench.lab.trial_commit).", type: dict, required: true}
"""

EXAMPLES = """
- name: Share out the missing trials
  suribench.lab.sweep_schedule:
    attempts: 3
    busy_timeout_s: 60
    tolerances: {unaccounted: 0, drain_s: 0.05, lost_time: 0.05}
"""
