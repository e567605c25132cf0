# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _survey
short_description: (private) Describe a host that may never have been provisioned
description: Changes nothing, and needs no ethtool. Fails on an interface that does not exist.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  nics: {description: The test interfaces., type: list, elements: str, required: true}
  raw: {description: Whether to return what the NICs said in their own words too., type: bool, default: false}
"""

EXAMPLES = "# fmt: text\nSee playbooks/check.yml."
RETURN = ""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.survey import stranger, survey
from ..module_utils.trial.job import answer


def main() -> None:
    options = {"nics": {"type": "list", "elements": "str", "required": True}, "raw": {"type": "bool", "default": False}}
    module = AnsibleModule(options, supports_check_mode=True)
    nics, with_raw = module.params["nics"], module.params["raw"]
    answer(module, lambda: {"changed": False, **survey(nics, with_raw), "stranger": stranger()})


if __name__ == "__main__":
    main()
