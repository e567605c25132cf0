# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action rdtsc_report."""

DOCUMENTATION = """
module: rdtsc_report
short_description: Store and show the times of cpuid and rdtsc
description: Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
options:
  timings:
    description: What M(suribench.lab.rdtsc_time) found, each with the name of its C(cell).
    type: list
    elements: dict
    required: true
  results: {description: The folder to write to., type: str, default: ""}
  root: {description: "Where to make a new folder, without O(results).", type: str, required: true}
"""

EXAMPLES = """
- name: Write the results
  suribench.lab.rdtsc_report:
    timings: "{{ timings }}"
    root: results
"""
