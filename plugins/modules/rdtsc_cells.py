# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action rdtsc_cells."""

DOCUMENTATION = """
module: rdtsc_cells
short_description: List the setups and boots in which to time cpuid and rdtsc
description: Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: List the cells
  suribench.lab.rdtsc_cells:
"""
