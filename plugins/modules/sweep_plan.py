# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action sweep_plan."""

DOCUMENTATION = """
module: sweep_plan
short_description: Read and check a matrix, and prepare its traces and rules
description:
  - Touches no host. Keeps the plan for the later steps of the run.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
options:
  matrix: {description: "A matrix file, or the name of a shipped one.", type: str, required: true}
  results: {description: "The results folder, if the user named one.", type: str}
  receivers: {description: "The receivers to use; all by default.", type: list, elements: str}
  search: {description: "Whether the plan is for a search, which takes one receiver.", type: bool}
  mitogen: {description: "Whether the trials are to run under Mitogen.", type: bool}
  cache: {description: "Where prepared inputs are kept.", type: path, required: true}
  updated_rules: {description: "The folder that suricata-update filled.", type: str}
"""

EXAMPLES = """
- name: Read and check a matrix, and prepare its traces and rules
  suribench.lab.sweep_plan:
    matrix: default
    cache: ~/.cache/suribench
"""
