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

import contextlib
from datetime import datetime, timezone
from typing import Any, Callable, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.setups import setup_of
from ..module_utils.setups.bare import Bare
from ..module_utils.setups.guest import GuestLost
from ..module_utils.trial import claim, probe
from ..module_utils.trial.folders import TrialFolder
from ..module_utils.trial.job import FETCHING, run_job

# As a trial's folder, for the same judge. The probe's watcher has a folder of its own, which may be in a guest.
FETCHED = TrialFolder("receiver/fetched")


def arm(params: Mapping[str, Any]) -> dict[str, Any]:
    setup = setup_of(params["engine"])
    if not setup.folder.has("engine-start"):
        raise HostError("The receiver was reset during the search. Run the same command again to resume.")
    start = setup.folder.read("engine-start")
    FETCHED.create()
    # A lost guest is a result, which stopping the setup records.
    with contextlib.suppress(GuestLost):
        if not start["trouble"] and not start["mismatches"] and (before := ask(setup, probe.arm, params)):
            record = {**start, **setup.with_own_counters(before), **setup.links(), **setup.begin_probe(params, FETCHED)}
            now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
            FETCHED.write("engine-start", {**record, "started": now})
    return {"ready": FETCHED.has("engine-start")}


def read(params: Mapping[str, Any]) -> dict[str, Any]:
    setup = setup_of(params["engine"])
    with contextlib.suppress(GuestLost):
        if FETCHED.has("engine-start") and (after := ask(setup, probe.read, params)):
            return gather(setup, params["limits"], *after)
    setup.stop(params["limits"])
    return {"archive": setup.folder.pack()}


def gather(setup: Bare, limits: Mapping[str, float], record: dict[str, Any], logs: dict[str, str]) -> dict[str, Any]:
    earlier = FETCHED.read("engine-start")["bypassed"]
    record["bypassed"] = {unit: count - earlier[unit] for unit, count in record["bypassed"].items()}
    record = {**setup.with_own_counters(record), **setup.links(), **setup.end_probe(limits, FETCHED, logs)}
    FETCHED.write("engine-stop", {**record, "runs_on": True})
    FETCHED.write("applied", setup.folder.read("applied"))
    if setup.folder.has("visits"):
        FETCHED.write("visits", setup.folder.read("visits"))
    return {"archive": FETCHED.pack()}


def ask(setup: Bare, function: Callable[..., Any], params: Mapping[str, Any]) -> Any:
    return setup.call(function, {**params, "engine": setup.inner_engine()})


def take_step(params: Mapping[str, Any]) -> dict[str, Any]:
    claim.renew()
    return {"arm": arm, "read": read}[params["step"]](params)


def main() -> None:
    spec: dict[str, Any] = {name: {"type": "dict", "required": True} for name in ("engine", "traffic", "limits")}
    step = {"type": "str", "choices": ["arm", "read"], "required": True}
    module = AnsibleModule({**spec, "step": step, **FETCHING})
    run_job(module, lambda: take_step(module.params))


if __name__ == "__main__":
    main()
