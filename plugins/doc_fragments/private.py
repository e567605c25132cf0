"""What the modules whose names begin with an underscore share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options: {}
notes:
  - This module is a private step of the collection's own roles and playbooks. Any release may change or remove it.
"""

    ORDER = """
options:
  order: {description: "What the trial is to do, as C(module_utils/order.py) declares it.", type: dict, required: true}
"""

    DEST = """
options:
  dest: {description: The folder on the controller that receives the logs., type: path}
"""
