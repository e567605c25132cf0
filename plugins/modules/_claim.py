# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _claim
short_description: (private) Claim a host for this run, or give it up
description: Fails, naming the holder, on a host that another live run has claimed.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  state:
    description:
      - V(taken) resets the host and claims it. Until the claim ends, apt's daily jobs are skipped. It returns as
        C(kept) the tickets of the logs that earlier runs never fetched.
      - V(released) gives the host up, and V(restored) also takes the condition that skips apt's jobs out of systemd.
      - V(checked) changes nothing, and neither does check mode.
    type: str
    choices: [taken, released, restored, checked]
    required: true
  side: {description: The host's side of the cable., type: str, choices: [receiver, sender]}
  interfaces: {description: Its test interfaces., type: list, elements: str, default: []}
  take_over: {description: Whether to displace a run on another controller., type: bool, default: false}
  holder: {description: "This run, as the action plugin describes it.", type: dict, default: {}}
  displaced: {description: The run that the action plugin has found to be over., type: str}
"""

EXAMPLES = "# fmt: text\nSee playbooks/provision.yml."
RETURN = ""

import time
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.trial import apt_timers, claim, unattended
from ..module_utils.trial.folders import TrialFolder
from ..module_utils.trial.job import answer
from ..module_utils.trial.processes import exclusive
from ..module_utils.trial.reset import reset


def bring_to(state: str, params: Mapping[str, Any]) -> dict[str, Any]:
    with exclusive("claim"):
        held = claim.holder()
        if held and held["run"] not in (params["holder"].get("run"), params["displaced"]):
            note_visit()
            return {"changed": False, "held": held}
        if state in ("released", "restored"):
            claim.release()
        if state != "taken":
            return {"changed": state == "restored" and apt_timers.remove()}
        # The reset comes first, so that a host which it refuses stays unclaimed.
        unattended.shelve(params["side"])
        changed = reset(params["side"], params["interfaces"])
        claim.take(params["holder"])
    apt_timers.hold()
    return {"changed": changed, "kept": unattended.tickets()}


def note_visit() -> None:
    """Record when this task ran, since it takes CPU from any trial that the host's holder is running."""
    folder = TrialFolder("receiver")
    if folder.has("engine-start") and not folder.is_finished():
        earlier = folder.read("visits")["at"] if folder.has("visits") else []
        folder.write("visits", {"at": [*earlier, time.monotonic()]})


def main() -> None:
    module = AnsibleModule(
        {
            "state": {"type": "str", "choices": ["taken", "released", "restored", "checked"], "required": True},
            "side": {"type": "str", "choices": ["receiver", "sender"]},
            "interfaces": {"type": "list", "elements": "str", "default": []},
            "take_over": {"type": "bool", "default": False},
            "holder": {"type": "dict", "default": {}},
            "displaced": {"type": "str"},
        },
        supports_check_mode=True,
    )
    answer(module, lambda: bring_to("checked" if module.check_mode else module.params["state"], module.params))


if __name__ == "__main__":
    main()
