# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _engine
short_description: (private) Take one of the receiver's steps in a trial
description: An engine that dies, hangs or differs from its order is a result, and does not fail the task.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private, suribench.lab.private.order, suribench.lab.private.dest]
options:
  step:
    description:
      - V(prepare) resets the receiver for a container or a guest, and starts a private Docker or libvirt daemon.
      - V(start) returns C(ready) once Suricata captures and its settings have been read back.
        A search may have it return at once.
      - V(stop) lets Suricata drain its ring, stops it and hands over its logs.
      - V(arm) and V(read) come before and after a search's probe, and leave Suricata running.
    type: str
    choices: [prepare, start, stop, arm, read]
    required: true
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks/steps."
RETURN = ""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.setups import setup_of
from ..module_utils.setups.bare import Bare
from ..module_utils.trial import claim, probing
from ..module_utils.trial.job import DEST, ORDER, answer
from ..module_utils.trial.observer import lifetime_s
from ..module_utils.trial.unattended import stop_unless_stopped


def prepare(setup: Bare) -> dict[str, Any]:
    # Imported late, since most trials are bare and do not need it.
    from ..module_utils.setups.images import describe

    # The runtime may take as long to start as the engine, and a profiler as long to finish.
    deadline_s = int(lifetime_s(setup.order) + 2 * setup.timeouts["start_s"])
    place, image = setup.prepare(deadline_s), describe(str(setup.engine["runtime"]), str(setup.engine["image"]))
    return {"place": place, "image": image, "deadline_s": deadline_s}


def start(setup: Bare) -> dict[str, Any]:
    # A container or a guest was prepared for in a step of its own.
    if not setup.engine["runtime"]:
        setup.prepare(lifetime_s(setup.order))
    if (warm := setup.order["warm"]) and warm["starts_beside"]:
        probing.start_in_background(lambda: _start(setup))
        return {"ready": False}
    return {"ready": _start(setup)}


def _start(setup: Bare) -> bool:
    ready = setup.start()
    stop_unless_stopped(setup.stop, after_s=setup.order["traffic"]["deadline_s"] + setup.timeouts["drain_s"])
    return ready


def stop(setup: Bare) -> dict[str, Any]:
    claim.renew()
    setup.stop()
    return {"archive": setup.folder.pack()}


STEPS = {"prepare": prepare, "start": start, "stop": stop, "arm": probing.arm, "read": probing.read}


def main() -> None:
    module = AnsibleModule({"step": {"type": "str", "choices": list(STEPS), "required": True}, **ORDER, **DEST})
    answer(module, lambda: STEPS[module.params["step"]](setup_of(module.params["order"])))


if __name__ == "__main__":
    main()
