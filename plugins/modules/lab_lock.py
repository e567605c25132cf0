# GNU General Public License v3.0 or later; see LICENSE.
"""Let one run at a time start or remove a lab."""

from __future__ import annotations

DOCUMENTATION = """
module: lab_lock
short_description: Wait until no other run starts or removes a lab
description:
  - The lock belongs to the C(ansible-playbook) process and ends with it, so a killed run blocks nobody.
  - Run it as root on the controller. It holds against the runs of every user.
author: The suribench maintainers (!UNKNOWN)
options:
  name: {description: The lab's name., type: str, required: true}
  state: {description: Whether to take it or give it back., type: str, choices: [held, released], required: true}
  holder: {description: The process of the run. The action plugin fills it in., type: int, required: true}
  timeout: {description: Seconds to wait for another run., type: int, default: 3600}
"""

EXAMPLES = """
- name: Wait for another run's work on the lab
  suribench.lab.lab_lock:
    name: embedded
    state: held
"""

RETURN = ""

import fcntl
import json
from dataclasses import asdict
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.trial.processes import Process
from ..module_utils.waiting import wait_until

# Emptied by a reboot, as the process table is.
LOCKS = Path("/run/suribench-labs")


def set_lock(file: Path, run: Process, held: bool) -> Process | None:
    """Return the other run that holds the lock, if one does."""
    with file.open("a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        text = record.read()
        holder = Process(**json.loads(text)) if text else run
        if holder != run and holder.is_alive():
            return holder
        record.truncate(0)
        if held:
            json.dump(asdict(run), record)
        return None


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "name": {"type": "str", "required": True},
            "state": {"type": "str", "choices": ["held", "released"], "required": True},
            "holder": {"type": "int", "required": True},
            "timeout": {"type": "int", "default": 3600},
        }
    )
    name, run, timeout = module.params["name"], Process.of(module.params["holder"]), module.params["timeout"]
    LOCKS.mkdir(exist_ok=True)
    if module.params["state"] == "released":
        set_lock(LOCKS / name, run, held=False)
    else:
        wait_until(lambda: not set_lock(LOCKS / name, run, held=True), timeout, interval=0.2)
        if other := set_lock(LOCKS / name, run, held=True):
            module.fail_json(
                msg=f"Process {other.pid} has been starting or removing the lab {name} for over {timeout} s. "
                "Wait for it, or stop it."
            )
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
