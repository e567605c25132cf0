"""Measure the search beside NPF's, the limits that it names, the shipped tuning, and a large capture's preparation.

    .venv/bin/python benchmarks/search.py [--npf PROGRAM] [--data DIR] [--rounds N] [--keep DIR] [PART ...]

Uses the embedded lab, on a machine with nothing else to do. DIR holds captures.tar.gz and et-open.tar.gz; the parts
that need them are skipped without. `capture` needs 2 GB in the temporary folder. Exits with 1 if a figure misses its
target.
"""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median
from typing import Any

import suribench
import yaml
from driving import ROOT, Figures, on_host, play, searched
from npf_peer import (
    HOME_NET,
    MAX_PPS,
    MIN_PPS,
    NPF_COPIES,
    PROBE_S,
    RESOLUTION,
    Answer,
    npf_search,
    npf_trial,
    stage_npf_copies,
)
from sensors import limits

# isort: split
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.shift import prepare_shift
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.trace import prepare_trace

ONE_CORE = {"cpus": "0", "capture_threads": 1}
AS_NPF = {"min_pps": MIN_PPS, "max_pps": MAX_PPS, "resolution": f"{RESOLUTION:.0%}", "probe_s": PROBE_S}
OFFLINE_JOB = {"repetitions": 1, "matrix": {"generator": "offline", "loops": 10, "cpus": "0"}}
OTHER_CAPTURES = "mixed-years-apart.pcap", "small.pcap"
MOST_SPREAD, MOST_S = 1.1, 90
CAPTURE_BYTES, REPLAYS = 10**9, 16
# Once the traffic of a probe flows, this pauses all of the receiver from outside its SSH session.
FREEZE = """
count() { cat /sys/class/net/rx0/statistics/rx_packets; }
before=$(count); for _ in $(seq 3000); do [ $(count) -gt $((before + 500)) ] && break; sleep 0.02; done
echo $$ >/sys/fs/cgroup/init.scope/cgroup.procs
for group in /sys/fs/cgroup/*.slice; do echo 1 >$group/cgroup.freeze; done; sleep 1.5
for group in /sys/fs/cgroup/*.slice; do echo 0 >$group/cgroup.freeze; done
"""


def real_inputs(options: argparse.Namespace, scratch: Path) -> dict[str, str]:
    """The factors for ET Open on a web capture; none where the reference data is absent."""
    archives = [options.data / f"{name}.tar.gz" for name in ("captures", "et-open")]
    if not all(archive.exists() for archive in archives):
        print(f"skipped a part that needs {' and '.join(map(str, archives))}")
        return {}
    subprocess.run(["tar", "-xf", archives[0], "-C", scratch], check=True)
    return {"trace": str(scratch / "captures/web.pcap"), "rules": str(archives[1])}


def stage(factors: dict[str, Any], results: Path) -> None:
    """No tool is timed on provisioning, or on copying rules and traces to the hosts. A tiny search does both."""
    searched({"search": {**AS_NPF, "max_pps": MIN_PPS, "probe_s": 1}, "matrix": factors}, results)


def described(found: Any) -> str:
    capacity = f"{found.capacity_pps:,.0f} ({found.capacity_pps_low:,.0f} to {found.capacity_pps_high:,.0f})"
    return f"capacity {capacity}, {found.zero_loss_pps:,.0f} without loss, {found.probes:.0f} probes"


def search(options: argparse.Namespace, scratch: Path) -> Figures:
    if not (factors := real_inputs(options, scratch)):
        return
    factors |= ONE_CORE
    stage(factors, scratch / "staging")
    stage_npf_copies(Path(factors["trace"]), scratch / "cache")
    ours: list[tuple[float, Any]] = []
    theirs: list[Answer] = []
    offline = []
    for number in range(options.rounds):
        theirs.append(npf_search(options, scratch, number))
        yield f"NPF: {theirs[-1]}", theirs[-1].pps > 0
        play("sweep.yml", OFFLINE_JOB, scratch / f"offline-{number}")
        offline.append(suribench.load(scratch / f"offline-{number}").summary.iloc[0].achieved_pps)
        ours.append(searched({"search": AS_NPF, "matrix": factors}, scratch / f"search-{number}"))
        yield f"suribench: {described(ours[-1][1])}, in {ours[-1][0]:.0f} s", ours[-1][1].zero_loss_pps > 0
    on_host("sender", f"rm {NPF_COPIES}-*.pcap")

    our_s, their_s = median(seconds for seconds, __ in ours), median(answer.seconds for answer in theirs)
    yield f"the search is {their_s / our_s:.2f} times as fast as NPF's, by the medians", their_s >= 2 * our_s
    found = [row for __, row in ours]
    rates = [row.capacity_pps for row in found]
    spread, own = max(rates) / min(rates), max(offline) / min(offline)
    yield f"highest capacity over lowest: {spread:.2f}; of a fixed offline job: {own:.2f}", spread <= MOST_SPREAD
    held = sum(row.capacity_pps_low <= median(rates) <= row.capacity_pps_high for row in found)
    yield f"the bounds of {held} of {len(found)} searches hold the median capacity", held == len(found)
    yield from new_engine(factors, found[-1], scratch)
    yield from frozen(factors, found[-1], scratch)


def new_engine(factors: dict[str, Any], found: Any, scratch: Path) -> Figures:
    ring = {"config.af-packet.ring-size": int(found.advised_ring_size)} if found.advised_ring_size > 0 else {}
    rates = {share: round(share * found.capacity_pps) for share in (0.9, 1.15)}
    matrix = {**factors, **ring, "pps": list(rates.values()), "duration": PROBE_S}
    play("sweep.yml", {"repetitions": 2, "matrix": matrix}, scratch / "new-engine")
    trials = suribench.load(scratch / "new-engine").trials.query("status == 'ok'")
    for share, pps in rates.items():
        passed = trials[trials.pps == pps].loss_free
        text = f"a new engine with {ring or 'the same ring'} at {share:.0%} of the last capacity"
        yield f"{text}: {passed.sum()} of {len(passed)} trials loss-free", len(passed) and all(passed == (share < 1))


def frozen(factors: dict[str, Any], undisturbed: Any, scratch: Path) -> Figures:
    results, earlier = scratch / "frozen", random.randint(1, 3)

    def freeze() -> None:
        while len(list(results.glob("trials/[!.]*"))) < earlier:
            time.sleep(0.05)
        on_host("receiver", FREEZE)

    threading.Thread(target=freeze, daemon=True).start()
    __, found = searched({"search": AS_NPF, "matrix": factors}, results)
    paused = suribench.load(results).trials.query("lost_time_s > 0.5")
    is_within = undisturbed.capacity_pps_low <= found.capacity_pps <= undisturbed.capacity_pps_high
    yield f"with a freeze in probe {paused.attempt.tolist()}: {described(found)}", is_within and len(paused) > 0


def defaults(options: argparse.Namespace, scratch: Path) -> Figures:
    if not (factors := real_inputs(options, scratch)):
        return
    for name in OTHER_CAPTURES:
        own = factors | ONE_CORE | {"trace": str(scratch / "captures" / name)}
        play(
            "sweep.yml",
            {"repetitions": 1, "matrix": {**own, "rules": "builtin", "pps": 5000}},
            scratch / f"copy-{name}",
        )
        seconds, found = searched({"matrix": own}, scratch / f"search-{name}")
        yield f"{name} at the defaults: {described(found)}, in {seconds:.0f} s", seconds <= MOST_S


def stock_and_tuned(scratch: Path, factors: dict[str, str]) -> tuple[Any, Any, str]:
    """The two rows of summary.csv, and how they compare."""
    matrix = yaml.safe_load((ROOT / "files/matrices/bypass.yml").read_text())
    play("playbooks/search.yml", {**matrix, "matrix": matrix["matrix"] | factors}, scratch / "tuning")
    summary = suribench.load(scratch / "tuning").summary.set_index("tuning")
    stock, tuned = summary.loc["none"], summary.loc["bypass"]
    rates = f"{stock.capacity_pps:,.0f} to {'at least ' * bool(tuned.capacity_at_least)}{tuned.capacity_pps:,.0f}"
    gain = f"{tuned.capacity_pps / stock.capacity_pps:.1f} times"
    return stock, tuned, f"{rates} packets/s, {gain}, with {tuned.zero_loss_inspected_percent:.0f}% inspected"


def tuning(__: argparse.Namespace, scratch: Path) -> Figures:
    stock, tuned, text = stock_and_tuned(scratch, {})
    yield f"stock to tuning bypass, built-in trace and rules: {text}", tuned.capacity_pps >= 2 * stock.capacity_pps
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


PARTS = {part.__name__: part for part in (search, defaults, limits, npf_trial, tuning, tuning_web, capture)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--npf", type=Path, default=ROOT / ".venv-bench/bin/npf", help="NPF's program")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="the reference data")
    parser.add_argument("--rounds", type=int, default=5, help="searches by each tool, in turn (default: 5)")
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
