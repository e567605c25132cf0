# GNU General Public License v3.0 or later; see LICENSE.
"""Measure one probe of a search on an engine that is running already."""

from __future__ import annotations

DOCUMENTATION = """
module: engine_probe
short_description: Watch one spell of traffic on a running Suricata, and fetch its counters
description:
  - Run it with O(step=arm) before the traffic, and with O(step=read) after it. The engine runs on.
  - An engine that has died, hangs or was never ready is stopped as M(suribench.lab.engine_stop) would stop it.
    That is a result, and does not fail the task.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.trial, suribench.lab.trial.fetch]
options:
  step: {description: Before or after the traffic., type: str, choices: [arm, read], required: true}
  engine: {description: The engine that M(suribench.lab.engine_start) was given., type: dict, required: true}
  traffic: {description: "The probe's traffic, as M(suribench.lab.search_next) gives it.", type: dict, required: true}
"""

EXAMPLES = """
- name: Get ready for a probe
  suribench.lab.engine_probe:
    step: arm
    engine: "{{ probe.engine }}"
    traffic: "{{ probe.traffic }}"
    limits: {start_s: 300, drain_s: 120, stop_s: 120, stall_s: 10, sample_s: 1}
"""

RETURN = """
ready: {description: Whether traffic may be sent., type: bool, returned: when O(step=arm)}
archive: {description: The logs on the host., type: str, returned: when O(step=read)}
"""

from datetime import datetime, timezone
from typing import Any, Callable, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.setups import setup_of
from ..module_utils.setups.bare import Bare
from ..module_utils.setups.guest import GuestLost
from ..module_utils.trial import claim, probe
from ..module_utils.trial.folders import TrialFolder
from ..module_utils.trial.job import run_job

# As a trial's folder, for the same judge. The probe's watcher has a folder of its own, which may be in a guest.
FETCHED = TrialFolder("receiver/fetched")


def arm(params: Mapping[str, Any]) -> dict[str, Any]:
    setup = setup_of(params["engine"])
    if not setup.folder.has("engine-start"):
        raise HostError("The receiver was reset during the search. Run the same command again to resume.")
    start = setup.folder.read("engine-start")
    FETCHED.create()
    before = None if start["trouble"] or start["mismatches"] else ask(setup, probe.arm, params)
    if before:
        # A probe has one monitor, beside the engine, so a guest's clock need not be matched with ours.
        start.pop("clock", None)
        now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        FETCHED.write("engine-start", {**start, **setup.with_own_counters(before), **setup.links(), "started": now})
    return {"ready": bool(before)}


def read(params: Mapping[str, Any]) -> dict[str, Any]:
    setup = setup_of(params["engine"])
    after = FETCHED.has("engine-start") and ask(setup, probe.read, params)
    if not after:
        setup.stop(params["limits"])
        return {"archive": setup.folder.pack()}
    record, logs = after
    earlier = FETCHED.read("engine-start")["bypassed"]
    record["bypassed"] = {unit: count - earlier[unit] for unit, count in record["bypassed"].items()}
    FETCHED.write("engine-stop", {**setup.with_own_counters(record), **setup.links(), "runs_on": True})
    FETCHED.write("applied", setup.folder.read("applied"))
    if setup.folder.has("visits"):
        FETCHED.write("visits", setup.folder.read("visits"))
    for name, content in logs.items():
        (FETCHED.logs / name).write_text(content, encoding="utf-8")
    return {"archive": FETCHED.pack()}


def ask(setup: Bare, function: Callable[..., Any], params: Mapping[str, Any]) -> Any:
    try:
        return setup.call(function, {**params, "engine": setup.inner_engine()})
    except GuestLost:
        # That is a result, which stopping the setup records.
        return None


def take_step(params: Mapping[str, Any]) -> dict[str, Any]:
    claim.renew()
    return {"arm": arm, "read": read}[params["step"]](params)


def main() -> None:
    spec: dict[str, Any] = {name: {"type": "dict", "required": True} for name in ("engine", "traffic", "limits")}
    step = {"type": "str", "choices": ["arm", "read"], "required": True}
    module = AnsibleModule({**spec, "step": step, "dest": {"type": "path"}})
    run_job(module, lambda: take_step(module.params))


if __name__ == "__main__":
    main()
