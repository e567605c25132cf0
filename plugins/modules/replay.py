# GNU General Public License v3.0 or later; see LICENSE.
"""Send one trial's traffic."""

from __future__ import annotations

DOCUMENTATION = """
module: replay
short_description: Run concurrent tcpreplay or iperf processes, pinned, and fetch their logs
description: A replay that dies or misses its deadline is recorded in the logs, and does not fail the task.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.trial, suribench.lab.trial.fetch]
options:
  traffic: {description: "The cell's traffic, as M(suribench.lab.sweep_next) gives it.", type: dict, required: true}
  cpus:
    description: The cores that the replays take in turn. By default from the last down, sparing the first.
    type: list
    elements: int
    default: []
"""

EXAMPLES = """
- name: Send the traffic
  suribench.lab.replay:
    traffic: "{{ trial.traffic }}"
    limits: {start_s: 300, drain_s: 120, stop_s: 120, stall_s: 10, sample_s: 1}
    dest: "{{ trial.folder }}"
"""

RETURN = """
archive: {description: The logs on the host., type: str, returned: success}
"""

import os
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.generators.sending import Sending
from ..module_utils.trial.job import FETCHING, run_job
from ..module_utils.trial.processes import forget, register


def send(params: Mapping[str, Any]) -> dict[str, Any]:
    sending = Sending(params)
    register("sender", "module", os.getpid())
    sending.send()
    forget("sender")
    return {"archive": sending.folder.pack()}


def main() -> None:
    spec: dict[str, Any] = {name: {"type": "dict", "required": True} for name in ("traffic", "limits")}
    module = AnsibleModule({**spec, "cpus": {"type": "list", "elements": "int", "default": []}, **FETCHING})
    run_job(module, lambda: send(module.params))


if __name__ == "__main__":
    main()
