# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action sweep_close."""

DOCUMENTATION = """
module: sweep_close
short_description: Summarize a sweep, and mark it finished
description:
  - Writes the tables and the report, as C(suribench summarize) does. Then fails if no trial is valid.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Summarize a sweep, and mark it finished
  suribench.lab.sweep_close:
"""
