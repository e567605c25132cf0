"""What a sweep ran on."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict

from ....analysis.suribench.record import EngineReport, Trial
from ...module_utils.order import EngineOrder
from ..design.design import Design
from ..design.hosts import Json
from ..digest import digest
from ..suricata.config.settings import lacks_profiling
from ..suricata.config.tree import Tree, get, is_on
from ..tuning.profiles import load_tuning

# Of a host's facts, these change by themselves or with the trial that ran last.
PASSING = ("booted_at", "machine_id", "can_load_bpf", "ethtool")
PASSING_OF_NIC = ("originals", "queue_irqs", "carrier", "abilities")
INPUTS = {
    "traces": "the trace",
    "rules": "the rules",
    "suricata": "the Suricata build",
    "base_configs": "the base_config",
    "tuning": "the tuning",
}
# The sections that each pair has of its own.
OF_PAIR = ("suricata", "tuning", "configs")


def describe(design: Design, reports: Mapping[str, EngineReport]) -> Json:
    hosts, plan = design.hosts, design.plan
    rules: Json = {
        label: {"sha256": ruleset.sha256, "enabled": ruleset.enabled, "rejected": [], "notes": ruleset.notes}
        for label, ruleset in plan.rules.items()
    }
    tuning: Json = {
        name: {"sha256": digest(asdict(load_tuning(name, hosts.tuning_profiles))), "not_applied": []}
        for name in sorted({cell.factors["tuning"] for cell in design.cells.values()})
    }
    for cell in design.cells.values():
        report, entry = reports[cell.engine["rules_test"]], rules[cell.factors["rules"]]
        entry["loaded"] = min(entry.get("loaded", math.inf), report.rules_loaded or 0)
        entry["rejected"] = list(dict.fromkeys(entry["rejected"] + report.rejected_rules))
        lacking = tuning[cell.factors["tuning"]]
        lacking["not_applied"] = list(dict.fromkeys(lacking["not_applied"] + cell.not_applied))
    return {
        "shared_kernel": hosts.shared_kernel,
        "shared_machine": hosts.shared_kernel or hosts.shared_machine,
        "hosts": {
            name: _host(role, hosts.facts[name])
            for role, name in (("receiver", hosts.receiver), *(("sender", sender) for sender in hosts.senders))
        },
        "suricata": {
            name: {key: hosts.builds[name][key] for key in ("version", "sha256", "profiling", "build_info")}
            for name in plan.used("suricata")
        },
        "traces": {
            label: {key: getattr(trace, key) for key in ("sha256", "packets", "bytes", "seconds", "notes")}
            for label, trace in plan.traces.items()
        },
        "rules": rules,
        "base_configs": {
            label: {
                "sha256": digest(base.tree, base.name),
                "notes": _lacking_outputs(design, label, base.tree),
                "inline": plan.matrix.sensors[label].is_inline,
                "changes": list(map(list, design.departures.get(label, ()))),
            }
            for label, base in plan.bases.items()
        },
        "configs": {e.id: _config_digest(e.engine) for e in design.cells.values()},
        "tuning": tuning,
        "notes": plan.matrix.notes,
    }


def _lacking_outputs(design: Design, label: str, base: Tree) -> list[str]:
    names = dict.fromkeys(e.factors["suricata"] for e in design.cells.values() if e.factors["base_config"] == label)
    key, builds = "profiling.rules.enabled", [design.hosts.builds[name] for name in names]
    return [
        f"profiling.rules is on, but Suricata {build['version']} was built without it, and writes no rule profile."
        for build in builds
        if is_on(get(base, key)) and lacks_profiling(key, build["build_info"])
    ]


def as_run(trials: list[Trial]) -> list[Json]:
    """What the engines were found to run, and under which kernel, with the cells that each finding holds for."""
    found: dict[str, Json] = {}
    for trial in trials:
        if trial.status == "ok" and trial.ran:
            cells = found.setdefault(digest(trial.ran), {**trial.ran, "cells": set()})["cells"]
            cells.add(trial.cell)
    return [{**entry, "cells": sorted(entry["cells"])} for entry in found.values()]


def joined(found: list[Json]) -> Json:
    """One record for all pairs. Its top level describes the first, and `pairs` has what can differ between them."""
    if len(found) == 1:
        return found[0]
    return found[0] | {
        **{key: any(one[key] for one in found) for key in ("shared_kernel", "shared_machine")},
        "hosts": {name: host for one in found for name, host in one["hosts"].items()},
        "pairs": {name: pair for one in found for name, pair in pairs_of(one).items()},
    }


def merged(old: Json, new: Json) -> Json:
    """Stored trials may belong to cells that the matrix no longer has, and to pairs that this run lacks."""
    before = pairs_of(old)
    pairs = {
        name: pair | {section: (before.get(name) or pair)[section] | pair[section] for section in OF_PAIR}
        for name, pair in pairs_of(new).items()
    }
    sections = {section: old[section] | new[section] for section in (*INPUTS, "configs", "hosts")}
    return new | sections | ({"pairs": before | pairs} if len(before | pairs) > 1 else {})


def _config_digest(engine: EngineOrder) -> str:
    accelerator = [engine["guest"]["accelerator"]] if engine["guest"] else []
    return digest(engine["config"], engine["host"], *accelerator)


def pairs_of(found: Json) -> Json:
    """The provenance of each pair. A sweep with one pair keeps it at the top level."""
    if "pairs" in found:
        return found["pairs"]
    receiver, *senders = sorted(found["hosts"], key=lambda name: found["hosts"][name]["role"])
    return {receiver: {"senders": senders, **{section: found[section] for section in OF_PAIR}}}


def _host(role: str, facts: Json) -> Json:
    return {
        "role": role,
        **{key: value for key, value in facts.items() if key not in (*PASSING, "cpus", "nics")},
        "kernel_args": " ".join(facts["kernel_args"]),
        "cpu_count": len(facts["cpus"]),
        "numa_nodes": len({cpu["node"] for cpu in facts["cpus"]}),
        "threads_per_core": len(facts["cpus"][0]["siblings"]),
        "nics": {nic["name"]: {key: v for key, v in nic.items() if key not in PASSING_OF_NIC} for nic in facts["nics"]},
    }
