"""Measure the search beside NPF's, the gain of the shipped tuning, and the preparation of a large capture.

    .venv/bin/python benchmarks/search.py [--npf PROGRAM] [--data DIR] [--rounds N] [--keep DIR] [PART ...]

Uses the embedded lab, on a machine with nothing else to do. DIR holds captures.tar.gz and et-open.tar.gz; the parts
that need them are skipped without. `capture` needs 2 GB in the temporary folder. Exits with 1 if a figure misses its
target.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from math import ceil, log
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import suribench
import yaml

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "collections"))

from ansible_collections.suribench.lab.plugins.module_utils.frames import PCAP_HEADER  # noqa: E402
from ansible_collections.suribench.lab.plugins.module_utils.trace_stream import TraceStream  # noqa: E402
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.shift import prepare_shift  # noqa: E402
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.trace import prepare_trace  # noqa: E402

MIN_PPS, MAX_PPS, RESOLUTION, PROBE_S = 5_000, 200_000, 0.05, 5
ONE_CORE = {"cpus": "0", "capture_threads": 1}
SSH_CONFIG = "/var/lib/suribench-labs/embedded/access/ssh_config"
IDLE_TRIALS = 5, 45
CAPTURE_BYTES, REPLAYS = 10**9, 16
HOME_NET, NPF_COPIES = ["198.18.0.0/16"], "/var/lib/suribench/traces/npf"

# What was measured, and whether it meets its target.
Figures = Iterator[tuple[str, bool]]


class Answer(NamedTuple):
    seconds: float
    pps: float
    trials: int

    def __str__(self) -> str:
        return f"{self.pps:,.0f} packets/s without loss, in {self.seconds:.0f} s and {self.trials:.0f} trials"


def timed(log: Path, *command: object, **options: Any) -> float:
    began = time.perf_counter()
    with log.open("w") as output:
        done = subprocess.run(
            map(str, command), check=False, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{log.read_text()[-3000:]}")
    return time.perf_counter() - began


def play(playbook: str, matrix: dict[str, Any], results: Path) -> float:
    results.with_suffix(".yml").write_text(yaml.safe_dump(matrix))
    given = {"matrix": results.with_suffix(".yml"), "results": results}
    program = Path(sys.executable).with_name("ansible-playbook")
    return timed(results.with_suffix(".log"), program, playbook, "-e", json.dumps(given, default=str), cwd=ROOT)


def on_sender(command: str, given: bytes = b"") -> str:
    ssh = ["ssh", "-F", SSH_CONFIG, "-oClearAllForwardings=yes", "sender", f"sudo {command}"]
    return subprocess.run(ssh, input=given, check=True, capture_output=True).stdout.decode()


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
        on_sender(f"dd of={NPF_COPIES}-{copy}.pcap", b"".join([PCAP_HEADER, *(chunk.content for chunk in chunks)]))


def npf(options: argparse.Namespace, test: str, scratch: Path, variables: dict[str, Any], *more: str) -> float:
    shared = f"-oControlMaster=auto -oControlPersist=30 -oControlPath={tempfile.gettempdir()}/npf-{os.getpid()}-%h"
    ssh = f"ssh -F {SSH_CONFIG} -oClearAllForwardings=yes {shared}"
    command = [options.npf, "--test", ROOT / "benchmarks/npf" / f"{test}.npf", "--no-graph", "--no-colors", *more]
    command += ["--variables", *(f"{name}={value}" for name, value in variables.items())]
    return timed(scratch / f"npf-{test}.log", *command, cwd=scratch, env={**os.environ, "LAB_SSH": ssh})


def real_inputs(options: argparse.Namespace, scratch: Path) -> dict[str, str]:
    """The factors for ET Open on a web capture; none where the reference data is absent."""
    archives = [options.data / f"{name}.tar.gz" for name in ("captures", "et-open")]
    if not all(archive.exists() for archive in archives):
        print(f"skipped a part that needs {' and '.join(map(str, archives))}")
        return {}
    subprocess.run(["tar", "-xf", archives[0], "-C", scratch, "captures/web.pcap"], check=True)
    return {"trace": str(scratch / "captures/web.pcap"), "rules": str(archives[1])}


def search(options: argparse.Namespace, scratch: Path) -> Figures:
    if not (factors := real_inputs(options, scratch)):
        return
    factors |= ONE_CORE
    # Neither tool is timed on provisioning, or on copying rules and traces to the hosts: one trial does that for both.
    staging = {"repetitions": 1, "matrix": {**factors, "pps": MAX_PPS, "duration": PROBE_S + 0.1}}
    play("sweep.yml", staging, scratch / "staging")
    # pylint: disable-next=stop-iteration-return
    asked = json.loads(next(scratch.glob("staging/trials/*/asked.json")).read_text())

    stage_npf_copies(Path(factors["trace"]), scratch / "cache")

    limits = {"min_pps": MIN_PPS, "max_pps": MAX_PPS, "resolution": f"{RESOLUTION:.0%}", "probe_s": PROBE_S}
    ours, theirs = [], []
    for number in range(options.rounds):
        seconds = play("playbooks/search.yml", {"search": limits, "matrix": factors}, scratch / f"search-{number}")
        found = suribench.load(scratch / f"search-{number}").summary.iloc[0]
        ours.append(Answer(seconds, found.zero_loss_pps, found.probes))
        yield f"suribench: {ours[-1]}; {found.partial_loss_pps:,.0f} packets/s at 0.5%", found.zero_loss_pps > 0
        theirs.append(npf_search(options, scratch, asked, number))
        yield f"NPF: {theirs[-1]}", theirs[-1].pps > 0
    on_sender(f"sh -c 'rm {NPF_COPIES}-*.pcap'")

    our_s, their_s = (median(answer.seconds for answer in answers) for answers in (ours, theirs))
    yield f"the search is {their_s / our_s:.1f} times as fast as NPF's, by the medians", their_s >= 2 * our_s
    rates = [[answer.pps for answer in answers] for answers in (ours, theirs)]
    apart = abs(median(rates[0]) / median(rates[1]) - 1)
    noise = max(RESOLUTION, *(max(found) / min(found) - 1 for found in rates))
    yield f"the median answers are {apart:.0%} apart, and one tool's own are up to {noise:.0%}", apart <= noise


def npf_search(options: argparse.Namespace, scratch: Path, asked: dict[str, Any], number: int) -> Answer:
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


def stock_and_tuned(scratch: Path, factors: dict[str, str]) -> tuple[Any, Any, str]:
    """The two rows of summary.csv, and how they compare."""
    matrix = yaml.safe_load((ROOT / "files/matrices/bypass.yml").read_text())
    play("playbooks/search.yml", {**matrix, "matrix": matrix["matrix"] | factors}, scratch / "tuning")
    summary = suribench.load(scratch / "tuning").summary.set_index("tuning")
    stock, tuned = summary.loc["none"], summary.loc["bypass"]
    rates = f"{stock.zero_loss_pps:,.0f} to {'at least ' * bool(tuned.zero_loss_at_least)}{tuned.zero_loss_pps:,.0f}"
    gain = f"{tuned.zero_loss_pps / stock.zero_loss_pps:.1f} times"
    return stock, tuned, f"{rates} packets/s, {gain}, with {tuned.zero_loss_inspected_percent:.0f}% inspected"


def tuning(__: argparse.Namespace, scratch: Path) -> Figures:
    stock, tuned, text = stock_and_tuned(scratch, {})
    yield f"stock to tuning bypass, built-in trace and rules: {text}", tuned.zero_loss_pps >= 2 * stock.zero_loss_pps
    found = ", and ".join(f"{cell.alerts:,.0f} of {cell.alerts_expected:,.0f}" for cell in (stock, tuned))
    yield f"canaries found: {found}", all(cell.alerts >= cell.alerts_expected > 0 for cell in (stock, tuned))


def tuning_web(options: argparse.Namespace, scratch: Path) -> Figures:
    if factors := real_inputs(options, scratch):
        __, tuned, text = stock_and_tuned(scratch, factors)
        yield f"stock to tuning bypass, web.pcap and ET Open: {text}", tuned.zero_loss_pps > 0


def capture(__: argparse.Namespace, scratch: Path) -> Figures:
    seed = Path(prepare_trace(None, scratch / "cache").path).read_bytes()
    with (scratch / "large.pcap").open("wb") as large:
        large.write(seed)
        while large.tell() < CAPTURE_BYTES:
            large.write(seed[24:])
    began = time.perf_counter()
    trace = prepare_trace(scratch / "large.pcap", scratch / "cache")
    prepared = time.perf_counter()
    prepare_shift(trace, HOME_NET, [], REPLAYS, scratch / "cache")
    steps = f"{prepared - began:.0f} s to check and index, {time.perf_counter() - prepared:.1f} s to find addresses"
    yield f"a 1 GB capture of {trace.packets:,} packets for {REPLAYS} replays: {steps}", True


PARTS = {part.__name__: part for part in (search, npf_trial, tuning, tuning_web, capture)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--npf", type=Path, default=ROOT / ".venv-bench/bin/npf", help="NPF's program")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="the reference data")
    parser.add_argument("--rounds", type=int, default=3, help="searches by each tool, in turn (default: 3)")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the results and logs")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    options = parser.parse_args()
    options.npf, options.data = options.npf.absolute(), options.data.absolute()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    missed = False
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as temporary:
            scratch = (options.keep or Path(temporary)).absolute() / name
            scratch.mkdir(parents=True)
            for figure, met in PARTS[name](options, scratch):
                print(f"{'ok    ' if met else 'MISSED'} {figure}", flush=True)
                missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
