# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action search_next."""

DOCUMENTATION = """
module: search_next
short_description: Show a search's last probe, and order its next
description:
  - Returns the next probe's order as C(trial), and the C(lifetime) of a warm engine, until the search is over.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
options:
  cell: {description: "As M(suribench.lab.search_open) lists it.", type: str, required: true}
  repetition: {description: "As M(suribench.lab.search_open) lists it.", type: int, required: true}
"""

EXAMPLES = """
- name: Choose the next probe
  suribench.lab.search_next:
    cell: "{{ search.cell }}"
    repetition: "{{ search.repetition }}"
"""
