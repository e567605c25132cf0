# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action sweep_libraries."""

DOCUMENTATION = """
module: sweep_libraries
short_description: Refuse a controller that lacks the Python libraries for judging and summarizing trials
description:
  - The message has the command that installs them.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Check the controller's Python libraries
  suribench.lab.sweep_libraries:
"""
