"""The sender's end of iperf."""

from __future__ import annotations

import itertools
import os
from functools import partial
from pathlib import Path
from typing import Any, Callable

from ..order import IperfTraffic
from ..trial.monitor import Monitor
from .concurrent import Job, prefer, run_together
from .iperf import FIRST_PORT, SERVER, close_namespaces, inside, open_namespace

# Header sizes include Ethernet and IP, and TCP's timestamps.
UDP_HEADERS, TCP_HEADERS = 42, 66
TCP_OPTIONS = 12
CONNECT_TIMEOUT_MS = 5000


def send(traffic: IperfTraffic, logs: Path, monitor: Monitor, cpus: list[int]) -> dict[str, Any]:
    """Return the content of replay.json."""
    interfaces, payload = (
        traffic["interfaces"],
        traffic["packet_size"] - (UDP_HEADERS if traffic["is_udp"] else TCP_HEADERS),
    )
    bits_per_s = traffic["client_pps"] * payload * 8
    options = [
        *("--json", "--interval=0", f"--connect-timeout={CONNECT_TIMEOUT_MS}", f"--time={traffic['seconds']}"),
        *(
            f"--parallel={traffic['streams']}",
            f"--bitrate={bits_per_s / traffic['streams']:.0f}",
            f"--length={payload}",
        ),
        *(["--udp"] if traffic["is_udp"] else ["--no-delay", f"--set-mss={payload + TCP_OPTIONS}"]),
    ]
    holders = {
        number: open_namespace("sender", name, number, 2 * traffic["deadline_s"])
        for number, name in enumerate(interfaces, 1)
    }
    clients: list[Job] = []
    ports = range(FIRST_PORT, FIRST_PORT + traffic["clients_per_nic"])
    for (port, number), cpu in zip(itertools.product(ports, holders), itertools.cycle(cpus)):
        client = ["iperf3", f"--client={SERVER.format(number)}", f"--port={port}", *options]
        log = logs / f"iperf-{len(clients) + 1}.json"
        clients.append(partial(_become, [*inside(holders[number]), *client], cpu, log))
    record = run_together(clients, monitor, traffic)
    close_namespaces("sender")
    return {**record, "wanted_bits_per_s": bits_per_s}


def _become(command: list[str], cpu: int, log: Path, await_start: Callable[[], None]) -> int:
    prefer(0, {cpu}, -20)
    with log.open("w") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    await_start()
    os.execvp(command[0], command)
