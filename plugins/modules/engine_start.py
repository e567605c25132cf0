# GNU General Public License v3.0 or later; see LICENSE.
"""Reset a receiver, start the engine and read back what is in force."""

from __future__ import annotations

DOCUMENTATION = """
module: engine_start
short_description: Reset the receiver, start Suricata and read back its settings
description:
  - Ends what an earlier trial left, starts Suricata under a monitor with a deadline, and returns once it captures.
  - If M(suribench.lab.engine_stop) has not come well after the traffic's deadline, the host stops the engine itself.
  - An engine that dies, hangs or differs from what was asked is a result, with RV(ready) false.
    The task fails only when the host is unfit for any trial.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.trial]
options:
  engine: {description: "The cell's engine, as M(suribench.lab.sweep_next) gives it.", type: dict, required: true}
  traffic: {description: The planned C(seconds) of traffic and the sender's C(deadline_s)., type: dict, required: true}
"""

EXAMPLES = """
- name: Start the engine
  suribench.lab.engine_start:
    engine: "{{ trial.engine }}"
    traffic: "{{ trial.traffic }}"
    limits: {start_s: 300, drain_s: 120, stop_s: 120, stall_s: 10, sample_s: 1}
"""

RETURN = """
ready: {description: Whether traffic may be sent., type: bool, returned: success}
"""

from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.setups import setup_of
from ..module_utils.setups.bare import Bare
from ..module_utils.trial.job import run_job
from ..module_utils.trial.observer import lifetime_s
from ..module_utils.trial.unattended import stop_unless_stopped


def start(setup: Bare, params: Mapping[str, Any]) -> bool:
    # A runtime's role has done this before it made the container or the guest.
    if not params["engine"]["runtime"]:
        setup.prepare(params["traffic"], lifetime_s(params))
    ready = setup.start(params)
    limits = params["limits"]
    stop_unless_stopped(lambda: setup.stop(limits), after_s=params["traffic"]["deadline_s"] + limits["drain_s"])
    return ready


def main() -> None:
    module = AnsibleModule({name: {"type": "dict", "required": True} for name in ("engine", "traffic", "limits")})
    setup = setup_of(module.params["engine"])
    run_job(module, lambda: {"ready": start(setup, module.params)})


if __name__ == "__main__":
    main()
