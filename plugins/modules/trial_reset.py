# GNU General Public License v3.0 or later; see LICENSE.
"""End what earlier trials left on a host, unless another run holds it."""

from __future__ import annotations

DOCUMENTATION = """
module: trial_reset
short_description: End what earlier trials left on a host, unless another run holds it
description:
  - Ends only processes that suribench started, by their recorded ids.
  - Keeps the logs of an earlier run's last trial, which it may never have fetched, for M(suribench.lab.trial_logs).
  - Fails, naming the holder, on a host that a live sweep has claimed.
  - Fails on a receiver where another Suricata is running, and leaves that one alone.
author: The suribench maintainers (!UNKNOWN)
options:
  role: {description: What the host is., type: str, choices: [receiver, sender], required: true}
  interfaces: {description: Its test interfaces., type: list, elements: str, required: true}
  claim:
    description:
      - V(take) claims the host for this run. Until the claim ends, apt's daily jobs are skipped.
      - V(release) gives it up.
      - V(restore) gives it up, and takes the condition that skips apt's jobs out of systemd.
      - V(check) only fails if another run holds it, and resets nothing. Check mode does the same.
    type: str
    choices: [none, take, release, restore, check]
    default: none
  take_over: {description: Whether to displace a run on another controller., type: bool, default: false}
  holder: {description: "This run, as the action plugin describes it.", type: dict, default: {}}
  displaced: {description: The run that the action plugin has found to be over., type: str}
"""

EXAMPLES = """
- name: Reset the sender
  suribench.lab.trial_reset:
    role: sender
    interfaces: [tx0]
"""

RETURN = """
run: {description: The name of this run in a claim., type: str, returned: success}
unfetched: {description: The tickets of the logs that the host keeps., type: list, elements: str, returned: success}
"""

import time
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.trial import apt_timers, claim, unattended
from ..module_utils.trial.folders import TrialFolder
from ..module_utils.trial.processes import exclusive
from ..module_utils.trial.reset import reset


def clear(params: Mapping[str, Any]) -> dict[str, Any]:
    role, run = params["role"], params["holder"].get("run")
    held = claim.holder()
    if held and held["run"] not in (run, params["displaced"]):
        note_visit()
        return {"held": held}
    if params["claim"] == "check":
        return {"changed": False}
    is_ours = bool(held and held["run"] == run)
    if not is_ours:
        unattended.shelve(role)
    changed = reset(role, params["interfaces"])
    if params["claim"] == "take":
        claim.take(params["holder"])
    elif params["claim"] != "none" or not is_ours:
        claim.release()
    if params["claim"] == "restore":
        changed |= apt_timers.remove()
    return {"changed": changed, "run": run, "unfetched": unattended.tickets()}


def note_visit() -> None:
    """This task has taken CPU from the holder's trial, if its traffic is flowing."""
    folder = TrialFolder("receiver")
    if folder.has("engine-start") and not folder.is_finished():
        earlier = folder.read("visits")["at"] if folder.has("visits") else []
        folder.write("visits", {"at": [*earlier, time.monotonic()]})


def main() -> None:
    module = AnsibleModule(
        {
            "role": {"type": "str", "choices": ["receiver", "sender"], "required": True},
            "interfaces": {"type": "list", "elements": "str", "required": True},
            "claim": {"type": "str", "choices": ["none", "take", "release", "restore", "check"], "default": "none"},
            "take_over": {"type": "bool", "default": False},
            "holder": {"type": "dict", "default": {}},
            "displaced": {"type": "str"},
        },
        supports_check_mode=True,
    )
    try:
        with exclusive("claim"):
            result = clear({**module.params, "claim": "check"} if module.check_mode else module.params)
        if module.params["claim"] == "take" and "run" in result:
            apt_timers.hold()
    except (HostError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(**result)


if __name__ == "__main__":
    main()
