"""What a pair's hosts must be given, and what must be proved of them, before a design's first trial."""

from __future__ import annotations

import secrets
from pathlib import Path

from ...module_utils.trial.folders import RULES, TRACES
from ..generators import BY_NAME
from ..results.room import least_log_bytes
from .design import Design
from .hosts import Json

# The logs, and the archive in which they are fetched.
COPIES_OF_LOGS = 2


def supplies(design: Design) -> Json:
    """The files, tests and cable checks that the tasks of stage.yml work through."""
    plan, hosts = design.plan, design.hosts
    generators = [BY_NAME[name] for name in plan.used("generator")]
    files = {file["name"]: file for cell in design.cells.values() if (file := cell.traffic.get("file"))}
    rules = [*(ruleset.archive for ruleset in plan.rules.values()), *(base.archive for base in plan.bases.values())]
    traces = [
        *(path for trace in plan.traces.values() for path in trace.paths),
        *(s.path for s in plan.shifts.values()),
    ]
    log_bytes = COPIES_OF_LOGS * max(map(least_log_bytes, design.cells.values()))
    readers = [*hosts.senders, *[hosts.receiver] * bool(files)]
    wanted = {host: [name for generator in generators for name in generator.packages] for host in readers}
    # With numpy, the passes in a file get flows of their own.
    wanted[hosts.receiver] = wanted[hosts.sender] + ["python3-numpy"] * bool(files)
    return {
        "uploads": [_upload(hosts.receiver, RULES, rules, log_bytes), *(_upload(h, TRACES, traces) for h in readers)],
        "packages": {host: sorted(set(names)) for host, names in wanted.items() if names},
        "idle_services": sorted({service for generator in generators for service in generator.idle_services}),
        "profiles": plan.profiles,
        "images": design.images,
        "captures": list(files.values()),
        "cable_tests": _cable_tests(design) if any(generator.uses_cable for generator in generators) else [],
    }


def _upload(host: str, folder: Path, files: list[str], log_bytes: int = 0) -> Json:
    sizes = {file: Path(file).stat().st_size for file in files}
    return {"host": host, "folder": str(folder), "sizes": sizes, "log_bytes": log_bytes}


def _cable_tests(design: Design) -> list[Json]:
    hosts, steps = design.hosts, []
    frames = {"nonce": secrets.token_hex(8), "mtu": max(trace.mtu_needed for trace in design.plan.traces.values())}
    for sender, source, target in hosts.cables(max(design.plan.used("nics"))):
        there = {"host": hosts.receiver, "interface": target, "peer": f"{source} on {sender}", **frames}
        here = {"host": sender, "interface": source, "peer": f"{target} on {hosts.receiver}", **frames}
        steps += [{"step": "listen", **there}, {"step": "send", **here}, {"step": "verify", **there}]
    return steps
