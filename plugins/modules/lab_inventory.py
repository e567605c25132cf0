# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action lab_inventory."""

DOCUMENTATION = """
module: lab_inventory
short_description: Check the inventory, or give the embedded lab where there is none
description:
  - Fails if a source of the inventory cannot be read, or if it lacks the groups C(receivers) and C(senders).
  - Lists what an installed collection must add, since Ansible reads neither its C(inventory/) nor its C(ansible.cfg).
  - Runs on the controller, as the first task of each playbook.
author: The suribench maintainers (!UNKNOWN)
"""

EXAMPLES = """
- name: Check the inventory
  suribench.lab.lab_inventory:
  register: checked
"""

RETURN = """
add:
  description: The arguments of M(ansible.builtin.add_host), for each host that is missing or lacks a setting.
  type: list
  elements: dict
  returned: success
"""
