# GNU General Public License v3.0 or later; see LICENSE.
"""Drain the ring, stop the engine and hand over its logs."""

from __future__ import annotations

DOCUMENTATION = """
module: engine_stop
short_description: Let Suricata drain its ring, stop it and fetch its logs
description: An engine that has died or hangs is recorded in the logs, and does not fail the task.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.trial, suribench.lab.trial.fetch]
options:
  engine: {description: The engine that M(suribench.lab.engine_start) was given., type: dict, required: true}
"""

EXAMPLES = """
- name: Stop the engine
  suribench.lab.engine_stop:
    engine: "{{ trial.engine }}"
    limits: {start_s: 300, drain_s: 120, stop_s: 120, stall_s: 10, sample_s: 1}
    dest: "{{ trial.folder }}"
"""

RETURN = """
archive: {description: The logs on the host., type: str, returned: success}
"""

from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.setups import setup_of
from ..module_utils.trial import claim
from ..module_utils.trial.job import FETCHING, run_job


def stop(params: Mapping[str, Any]) -> dict[str, Any]:
    claim.renew()
    setup = setup_of(params["engine"])
    setup.stop(params["limits"])
    return {"archive": setup.folder.pack()}


def main() -> None:
    spec = {name: {"type": "dict", "required": True} for name in ("engine", "limits")}
    module = AnsibleModule({**spec, **FETCHING})
    run_job(module, lambda: stop(module.params))


if __name__ == "__main__":
    main()
