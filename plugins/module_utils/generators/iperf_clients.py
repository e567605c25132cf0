"""The sender's end of iperf."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any, Mapping

from ..trial.monitor import Monitor
from ..trial.nic_counters import read_counters
from .concurrent import run_together
from .iperf import FIRST_PORT, SERVER, close_namespaces, inside, open_namespace

# Ethernet, IP, and UDP or TCP with timestamps.
HEADERS = {"iperf_udp": 42, "iperf_tcp": 66}
TCP_OPTIONS = 12
CONNECT_TIMEOUT_MS = 5000


def send(traffic: Mapping[str, Any], logs: Path, monitor: Monitor, cpus: list[int]) -> dict[str, Any]:
    """Return the content of replay.json."""
    interfaces, payload = traffic["interfaces"], traffic["packet_size"] - HEADERS[traffic["generator"]]
    bits_per_s = traffic["client_pps"] * payload * 8
    options = [
        *("--json", "--interval=0", f"--connect-timeout={CONNECT_TIMEOUT_MS}", f"--time={traffic['seconds']}"),
        *(
            f"--parallel={traffic['streams']}",
            f"--bitrate={bits_per_s / traffic['streams']:.0f}",
            f"--length={payload}",
        ),
        *(["--udp"] if traffic["generator"] == "iperf_udp" else ["--no-delay", f"--set-mss={payload + TCP_OPTIONS}"]),
    ]
    before = _transmitted(interfaces)
    holders = {
        number: open_namespace("sender", name, number, 2 * traffic["deadline_s"])
        for number, name in enumerate(interfaces, 1)
    }
    clients: list[tuple[list[str], int, Path]] = []
    ports = range(FIRST_PORT, FIRST_PORT + traffic["clients_per_nic"])
    for (port, number), cpu in zip(itertools.product(ports, holders), itertools.cycle(cpus)):
        client = ["iperf3", f"--client={SERVER.format(number)}", f"--port={port}", *options]
        clients.append(([*inside(holders[number]), *client], cpu, logs / f"iperf-{len(clients) + 1}.json"))
    record = run_together(clients, monitor, traffic)
    close_namespaces("sender")
    return {**record, "transmitted": _transmitted(interfaces) - before, "wanted_bits_per_s": bits_per_s}


def _transmitted(interfaces: list[str]) -> int:
    return sum(count for name, count in read_counters(interfaces).items() if name.endswith("/tx_packets"))
