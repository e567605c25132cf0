# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _kept_logs
short_description: (private) Fetch or delete the logs that a host has kept of an earlier run's trial
description: A host keeps them for 30 days.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private, suribench.lab.private.dest]
options:
  ticket: {description: The ticket in the trial's order., type: str, required: true}
  state: {description: What becomes of the logs., type: str, choices: [fetched, absent], required: true}
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks."
RETURN = ""

from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.trial.job import DEST, answer
from ..module_utils.trial.unattended import shelved


def hand_over(params: Mapping[str, Any]) -> dict[str, Any]:
    folder = shelved(params["ticket"])
    if params["state"] == "fetched":
        return {"archive": folder.pack()}
    folder.remove()
    return {}


def main() -> None:
    module = AnsibleModule(
        {
            "ticket": {"type": "str", "required": True},
            "state": {"type": "str", "choices": ["fetched", "absent"], "required": True},
            **DEST,
        }
    )
    answer(module, lambda: hand_over(module.params))


if __name__ == "__main__":
    main()
