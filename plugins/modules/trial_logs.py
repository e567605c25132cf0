# GNU General Public License v3.0 or later; see LICENSE.
"""Hand over or delete the logs that a host has kept for a controller that was gone."""

from __future__ import annotations

DOCUMENTATION = """
module: trial_logs
short_description: Fetch or delete the logs that a host has kept of an earlier run's trial
description: A host keeps them for 30 days.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.trial.fetch]
options:
  ticket: {description: One of those that M(suribench.lab.trial_reset) returns., type: str, required: true}
  state: {description: What becomes of the logs., type: str, choices: [fetched, absent], required: true}
"""

EXAMPLES = """
- name: Delete logs that the controller has
  suribench.lab.trial_logs:
    ticket: 5f0c1a7be2d94c33
    state: absent
"""

RETURN = """
archive: {description: The logs on the host., type: str, returned: when O(state=fetched)}
"""

from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.trial.job import FETCHING, run_job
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
            **FETCHING,
        }
    )
    run_job(module, lambda: hand_over(module.params))


if __name__ == "__main__":
    main()
