# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action sweep_open."""

DOCUMENTATION = """
module: sweep_open
short_description: Open a results folder, or resume in one
description:
  - Never mixes trials of different inputs, or of unlike pairs.
  - Returns as C(unfetched) the logs that hosts have kept of the folder's unfinished trials.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.results]
options:
  receivers: {description: "Those whose pairs are ready.", type: list, elements: str, required: true}
"""

EXAMPLES = """
- name: Open a results folder, or resume in one
  suribench.lab.sweep_open:
    root: results
    receivers: [sensor]
"""
