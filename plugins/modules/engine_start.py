"""Reset a receiver, start the engine and read back what is in force."""

from __future__ import annotations

DOCUMENTATION = """
module: engine_start
short_description: Reset the receiver, start Suricata and read back its settings
description:
  - Ends what an earlier trial left, starts Suricata under a monitor with a deadline, and returns once it captures.
  - An engine that dies, hangs or differs from what was asked is a result, with RV(ready) false.
    The task fails only when the host is unfit for any trial.
author: The suribench maintainers
extends_documentation_fragment: [suribench.lab.trial]
options:
  engine: {description: "The cell's engine, as M(suribench.lab.sweep_batch) gives it.", type: dict, required: true}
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

import os
import time
from datetime import datetime, timezone
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import xdp
from ..module_utils.errors import HostError
from ..module_utils.host_tuning import apply_host
from ..module_utils.trial import readback, suricata
from ..module_utils.trial.folders import TrialFolder
from ..module_utils.trial.link import await_link
from ..module_utils.trial.nic_counters import read_counters
from ..module_utils.trial.patience import wait_while_working
from ..module_utils.trial.processes import detach, registered
from ..module_utils.trial.reset import reset
from ..module_utils.trial.watcher import Watcher
from ..module_utils.waiting import wait_until


def settle(engine: Mapping[str, Any], pid: int) -> None:
    """Do what can only be done once the engine runs."""
    if engine["xdp"] != "none":
        # A driver may rebuild its queues, and with them its IRQs, when a program attaches.
        apply_host(engine["host"])
    for thread, cpu in suricata.wanted_pins(engine, pid).items():
        os.sched_setaffinity(thread, {cpu})
    if engine["cpu_redirect"]:
        xdp.watch_redirects()
    for name in engine["interfaces"]:
        await_link(name)


def start(params: Mapping[str, Any]) -> bool:
    engine, limits = params["engine"], params["limits"]
    reset("receiver", engine["interfaces"])
    if os.uname().release != engine["kernel"]:
        raise HostError(f"The kernel has changed from {engine['kernel']} to {os.uname().release} during the sweep.")
    applied = apply_host(engine["host"])
    folder = TrialFolder("receiver")
    folder.create()
    (folder.logs / "suricata.yaml").write_bytes(suricata.config_file(engine).read_bytes())

    began, started = time.monotonic(), datetime.now(timezone.utc).isoformat(timespec="milliseconds")
    crash_log = folder.logs / "monitor-error.log"
    watcher = detach("receiver", "watcher", Watcher(folder, params).run, crash_log)
    wait_until(lambda: registered("receiver", "engine") or not watcher.is_alive(), limits["start_s"], interval=0.002)
    if crash_log.exists() or not registered("receiver", "engine"):
        raise HostError(f"Suricata could not be launched; {crash_log} on the receiver says why.")
    (process,) = registered("receiver", "engine")

    def console() -> str:
        return (folder.logs / "console.log").read_text(errors="replace")

    trouble = wait_while_working(process, lambda: suricata.CAPTURING.search(console()), limits["start_s"], limits)
    start_s = time.monotonic() - began
    mismatches = []
    if not trouble:
        try:
            settle(engine, process.pid)
            mismatches = readback.mismatches(engine, process.pid, console())
        except (HostError, OSError):
            if process.is_alive():
                raise
            trouble = "died"
    record = {"started": started, "launched": began, "start_s": start_s, "trouble": trouble, "mismatches": mismatches}
    folder.write("engine-start", {**record, "applied": applied, "counters": read_counters(engine["interfaces"])})
    return not trouble and not mismatches


def main() -> None:
    module = AnsibleModule({name: {"type": "dict", "required": True} for name in ("engine", "traffic", "limits")})
    try:
        module.exit_json(changed=True, ready=start(module.params))
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
