# GNU General Public License v3.0 or later; see LICENSE.

DOCUMENTATION = """
module: _inventory
short_description: (private) Check the inventory, or give the embedded lab where there is none
description: Ansible reads neither the inventory nor the C(ansible.cfg) of an installed collection.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  step: {description: Always V(check)., type: str}
"""

EXAMPLES = "# fmt: text\nSee playbooks/inventory.yml."
