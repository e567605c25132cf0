"""Drain the ring, stop the engine and hand over its logs."""

from __future__ import annotations

DOCUMENTATION = """
module: engine_stop
short_description: Let Suricata drain its ring, stop it and fetch its logs
description: An engine that has died or hangs is recorded in the logs, and does not fail the task.
author: The suribench maintainers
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

import signal
import time
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import xdp
from ..module_utils.errors import HostError
from ..module_utils.trial import readback, suricata
from ..module_utils.trial.folders import TrialFolder
from ..module_utils.trial.nic_counters import counts_xdp_drops_as_dropped, packets_received, read_counters
from ..module_utils.trial.patience import wait_while_working
from ..module_utils.trial.processes import Process, end_registered, registered

# Foreign frames trickle in; ours, if any are still on their way, come as fast as the host takes them.
STRAY_FRAMES = 3


class Quiet:
    """True once the engine has been idle, and the cable silent, for longer than a ring block stays open."""

    def __init__(self, process: Process, engine: Mapping[str, Any]) -> None:
        self.process, self.engine = process, engine
        self.since, self.received = time.monotonic(), 0

    def __call__(self) -> bool:
        received = packets_received(self.engine["interfaces"])
        if received > self.received + STRAY_FRAMES or not suricata.is_idle(self.process.pid):
            self.since, self.received = time.monotonic(), received
        return time.monotonic() - self.since > self.engine["quiet_s"] and self.process.is_alive()


def final_readings(engine: Mapping[str, Any], pid: int, as_asked: bool) -> dict[str, Any]:
    """The filters' counters go with the engine, so they are read before it stops."""
    if not as_asked:
        return {}
    counters = read_counters(engine["interfaces"])
    if engine["cpu_redirect"]:
        counters["xdp/redirect"] = xdp.redirect_losses(pid)
    bypassing = {"xdp_filter", "bypass_filter"} & set(engine["programs"])
    bypassed = xdp.bypassed(pid) if bypassing else {"packets": 0, "bytes": 0}
    first = engine["interfaces"][0]
    if engine["xdp"] == "driver" and counts_xdp_drops_as_dropped(first):
        counters[f"{first}/rx_dropped"] -= bypassed["packets"]
    return {"counters": counters, "bypassed": bypassed, "mismatches": readback.host_mismatches(engine)}


def stop(engine: Mapping[str, Any], limits: Mapping[str, float]) -> str:
    folder = TrialFolder("receiver")
    if not registered("receiver", "engine"):
        raise HostError("The receiver was restarted or reset during the trial. Run the same command again to resume.")
    (process,), (watcher,) = registered("receiver", "engine"), registered("receiver", "watcher")
    record: dict[str, Any] = {"mismatches": []}
    start = folder.read("engine-start")
    if not start["trouble"]:
        record["drain_trouble"] = wait_while_working(process, Quiet(process, engine), limits["drain_s"], limits)
        if not record["drain_trouble"]:
            record.update(final_readings(engine, process.pid, not start["mismatches"]))
            began = time.monotonic()
            process.send(signal.SIGTERM)
            record["trouble"] = wait_while_working(process, lambda: not process.is_alive(), limits["stop_s"], limits)
            record["stop_s"] = time.monotonic() - began
    process.kill()
    watcher.has_ended_within(limits["stall_s"])
    end_registered("receiver")
    folder.write("engine-stop", record)
    return folder.pack()


def main() -> None:
    spec = {name: {"type": "dict", "required": True} for name in ("engine", "limits")}
    module = AnsibleModule({**spec, "dest": {"type": "path"}})
    try:
        module.exit_json(changed=True, archive=stop(module.params["engine"], module.params["limits"]))
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
