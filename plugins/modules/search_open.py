# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action search_open."""

DOCUMENTATION = """
module: search_open
short_description: Open a search's results folder, or resume in one
description:
  - Returns the C(searches) in the order in which they are to run, one for each cell and repetition.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.results]
options:
  attempts: {description: "How often this run tries a probe that gives no result.", type: int, required: true}
  busy_timeout_s: {description: "For how long every trial may be disturbed.", type: float, required: true}
  sender_cpus: {description: "The replays' cores; by default all but one.", type: list, elements: int, default: []}
"""

EXAMPLES = """
- name: Open a results folder, or resume in one
  suribench.lab.search_open:
    root: results
    attempts: 3
    busy_timeout_s: 60
"""
