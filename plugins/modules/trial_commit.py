# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action trial_commit."""

DOCUMENTATION = """
module: trial_commit
short_description: Draw up a fetched trial's ledger, and store it
description:
  - The trial appears in the results by one rename.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
options:
  trial: {description: "One of the trials of M(suribench.lab.sweep_next).", type: dict, required: true}
  tolerances:
    description:
      - C(unaccounted) is the share of packets that may be in no counter.
      - A drain up to C(drain_s) seconds is never a backlog.
      - Other work and pauses may take the share C(lost_time) of the trial's time.
    type: dict
    required: true
"""

EXAMPLES = """
- name: Draw up a fetched trial's ledger, and store it
  suribench.lab.trial_commit:
    trial: "{{ trial }}"
    tolerances: {unaccounted: 0, drain_s: 0.05, lost_time: 0.05}
"""
