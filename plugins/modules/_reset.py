# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _reset
short_description: (private) End what trials have left on a host, and delete their files
description: Ends only processes that suribench started, by their recorded ids.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  side: {description: The host's side of the cable., type: str, choices: [receiver, sender], required: true}
  interfaces: {description: Its test interfaces., type: list, elements: str, default: []}
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks."
RETURN = ""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.trial import claim
from ..module_utils.trial.job import answer
from ..module_utils.trial.reset import reset


def main() -> None:
    side = {"type": "str", "choices": ["receiver", "sender"], "required": True}
    module = AnsibleModule({"side": side, "interfaces": {"type": "list", "elements": "str", "default": []}})

    def job() -> dict[str, bool]:
        claim.renew()
        return {"changed": reset(module.params["side"], module.params["interfaces"])}

    answer(module, job)


if __name__ == "__main__":
    main()
