"""Concurrent tcpreplay processes, preloaded and pinned."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any, Mapping

from ..settings.transmit import wanted_transmit
from ..trial.monitor import Monitor
from .concurrent import run_together


def command(replay: Mapping[str, Any], interface: str) -> list[str]:
    options = [f"--intf1={interface}", "--preload-pcap", f"--timer={replay['timer']}", "--no-flow-stats"]
    return ["tcpreplay", *options, *replay["args"], *replay["files"]]


def send(traffic: Mapping[str, Any], logs: Path, monitor: Monitor, cpus: list[int]) -> dict[str, Any]:
    """Run the replays to their end or their deadline, on `cpus` in turn. Return the content of replay.json."""
    places = list(zip(traffic["replays"], itertools.cycle(traffic["interfaces"]), itertools.cycle(cpus)))
    if traffic.get("spread"):
        for name in traffic["interfaces"]:
            wanted_transmit(name, [cpu for __, interface, cpu in places if interface == name]).apply()
    # Following timestamps, tcpreplay never makes up for oversleeping. The replays inherit this.
    Path("/proc/self/timerslack_ns").write_text("1")
    jobs = [
        (command(replay, interface), cpu, logs / f"tcpreplay-{number}.log")
        for number, (replay, interface, cpu) in enumerate(places, traffic.get("first_number", 1))
    ]
    return run_together(jobs, monitor, traffic)
