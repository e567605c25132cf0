"""What has changed between two records of what a sweep ran on."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ....analysis.suribench.search.probes import CEILING
from ....analysis.suribench.store import read_trial
from ....analysis.suribench.text import counted
from ..design.hosts import Json
from .provenance import INPUTS, OF_PAIR, pairs_of

HOST_ESSENTIALS = {
    "kernel": "kernel",
    "kernel_args": "kernel arguments",
    "model": "CPU",
    "cpu_count": "number of CPUs",
    "tcpreplay": "tcpreplay",
}


def changes(old: Json, new: Json) -> list[str]:
    """The differences that forbid mixing trials. Pairs may come and go, as long as one stays."""
    before, after = pairs_of(old), pairs_of(new)
    matched = [(name, name) for name in after if name in before] or [(next(iter(before)), next(iter(after)))]
    found = _input_changes(old, new, INPUTS.keys() - OF_PAIR)
    for was, name in matched:
        own = _input_changes(before[was], after[name], INPUTS.keys() & OF_PAIR)
        configs = before[was]["configs"]
        if changed := sum(configs.get(cell, config) != config for cell, config in after[name]["configs"].items()):
            own.append(f"the configuration of {counted(changed, 'cell')}")
        own += _host_changes(
            {host: old["hosts"][host] for host in (was, *before[was]["senders"])},
            {host: new["hosts"][host] for host in (name, *after[name]["senders"])},
        )
        found += [f"{change} in the pair of {name}" if len(after) > 1 else change for change in own]
    return found


def flow_changes(folder: Path, is_search: bool) -> list[str]:
    """An earlier release reused flows where the sender's memory ran out. In a sweep, one trial speaks for its cell."""
    folders = [record.parent for record in folder.glob("trials/[!.]*/trial.json")]
    trials = map(read_trial, folders if is_search else {path.name.partition("-")[0]: path for path in folders}.values())
    reused = (trial for trial in trials if trial.flows_reused and trial.probe.get("kind") != CEILING)
    changed = len({trial.cell for trial in reused if trial.factors.get("flows") == "distinct"})
    return [f"the flows of {counted(changed, 'cell')}, which were reused and are now distinct"] if changed else []


def _input_changes(old: Json, new: Json, sections: set[str]) -> list[str]:
    return sorted(
        f"{INPUTS[section]} '{label}'"
        for section in sections
        for label in old[section].keys() & new[section].keys()
        if old[section][label]["sha256"] != new[section][label]["sha256"]
    )


def _essentials(name: str, host: Json, nic_count: int) -> dict[str, Any]:
    used = list(host["nics"].items())[:nic_count]
    nics = ", ".join(f"{name} ({nic['driver']}, MTU {nic['mtu']})" for name, nic in used)
    return {"name": name, "test interface": nics, **{what: host.get(key) for key, what in HOST_ESSENTIALS.items()}}


def _host_changes(old: Json, new: Json) -> Iterator[str]:
    """The differences between two lists of a pair's hosts, each with the receiver first."""
    # pylint: disable-next=stop-iteration-return
    receiver_nics = [len(next(iter(hosts.values()))["nics"]) for hosts in (old, new)]
    if len(old) != len(new) and receiver_nics[0] == receiver_nics[1]:
        yield f"the number of senders ({len(old) - 1} to {len(new) - 1})"
    for (was, before), (name, host) in zip(old.items(), new.items(), strict=False):
        # A matrix may grow to more NICs.
        nic_count = min(len(before["nics"]), len(host["nics"]))
        earlier = _essentials(was, before, nic_count)
        for what, value in _essentials(name, host, nic_count).items():
            if earlier[what] != value:
                yield f"the {host['role']}'s {what} ({earlier[what]} to {value})"
