"""NPF, run as a program on the files that a search has put on the embedded lab."""

from __future__ import annotations

import argparse
import json
import os
import re
import tempfile
from math import ceil, log
from pathlib import Path
from typing import Any, NamedTuple

from driving import ROOT, SSH_CONFIG, Figures, on_host, timed

# isort: split
from ansible_collections.suribench.lab.plugins.module_utils.frames import PCAP_HEADER
from ansible_collections.suribench.lab.plugins.module_utils.trace_stream import TraceStream
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.shift import prepare_shift
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.trace import prepare_trace

MIN_PPS, MAX_PPS, RESOLUTION, PROBE_S = 5_000, 200_000, 0.05, 5
IDLE_TRIALS = 5, 45
HOME_NET, NPF_COPIES = ["198.18.0.0/16"], "/var/lib/suribench/traces/npf"


class Answer(NamedTuple):
    seconds: float
    pps: float
    trials: int

    def __str__(self) -> str:
        return f"{self.pps:,.0f} packets/s without loss, in {self.seconds:.0f} s and {self.trials:.0f} trials"


def stage_npf_copies(source: Path, cache: Path) -> None:
    """NPF has no feeder, so it gets the same passes as files."""
    trace = prepare_trace(source, cache)
    copies = MAX_PPS * PROBE_S // trace.packets + 1
    shift = prepare_shift(trace, HOME_NET, [], copies + 1, cache)
    stream = TraceStream(
        cache, dict(zip(("trace", "index", "sites", "shift"), [*trace.paths, shift.path], strict=True))
    )
    for copy in range(1, copies + 1):
        chunks = stream.chunks({"first_copy": copy, "copy_step": 0, "packets": trace.packets})
        on_host(
            "sender", f"dd of={NPF_COPIES}-{copy}.pcap", b"".join([PCAP_HEADER, *(chunk.content for chunk in chunks)])
        )


def npf(options: argparse.Namespace, test: str, scratch: Path, variables: dict[str, Any], *more: str) -> float:
    shared = f"-oControlMaster=auto -oControlPersist=30 -oControlPath={tempfile.gettempdir()}/npf-{os.getpid()}-%h"
    ssh = f"ssh -F {SSH_CONFIG} -oClearAllForwardings=yes {shared}"
    command = [options.npf, "--test", ROOT / "benchmarks/npf" / f"{test}.npf", "--no-graph", "--no-colors", *more]
    command += ["--variables", *(f"{name}={value}" for name, value in variables.items())]
    return timed(scratch / f"npf-{test}.log", *command, cwd=scratch, env={**os.environ, "LAB_SSH": ssh})


def npf_search(options: argparse.Namespace, scratch: Path, number: int) -> Answer:
    asked = json.loads(max(scratch.glob("staging/trials/*/asked.json")).read_text())
    steps = ceil(log(MAX_PPS / MIN_PPS, 1 + RESOLUTION))
    rates = [round(MIN_PPS * (MAX_PPS / MIN_PPS) ** (step / steps)) for step in range(steps + 1)]
    sweep = json.loads((scratch / "staging/sweep.json").read_text())
    variables = {
        "RATE": f"{{{','.join(map(str, rates))}}}",
        "DURATION": PROBE_S,
        "SURICATA": asked["engine"]["binary"],
        "REFERENCES": asked["engine"]["reference_config"],
        "CONFIG": f"/var/lib/suribench/configs/{asked['engine']['config']}.yaml",
        "RULES": f"/var/lib/suribench/rules/{asked['engine']['rules']}",
        "COPIES": NPF_COPIES,
        "PACKETS_PER_COPY": next(iter(sweep["provenance"]["traces"].values()))["packets"],
    }
    # In a folder of its own, or NPF would answer from its last results.
    (scratch := scratch / f"npf-{number}").mkdir()
    # NPF's margin is 1% unless it is told otherwise.
    seconds = npf(options, "search", scratch, variables, "--exp-design", "zlt(RATE,THROUGHPUT,1)")
    trials = re.findall(r"trial: (\d+) .*\n", log_text := (scratch / "npf-search.log").read_text())
    achieved = re.findall(r"RESULT-THROUGHPUT ([\d.]+)", log_text)
    passed = [int(rate) for rate, result in zip(trials, achieved, strict=True) if float(result) >= int(rate)]
    return Answer(seconds, max(passed, default=0), len(trials))


def npf_trial(options: argparse.Namespace, scratch: Path) -> Figures:
    few, many = (npf(options, "idle", scratch, {"TRIAL": f"[1-{count}]"}) for count in IDLE_TRIALS)
    each = (many - few) / (IDLE_TRIALS[1] - IDLE_TRIALS[0])
    yield f"NPF's own cost per trial, with no SSH, monitor or logs: {each:.2f} s", True
