"""iperf between two network namespaces that share the test interfaces, and have no other way out."""

from __future__ import annotations

import subprocess
from pathlib import Path

from ..errors import HostError
from ..frames import DESTINATION_MAC, SOURCE_MAC
from ..order import IperfTraffic
from ..settings import system
from ..trial.processes import Process, register, registered
from ..waiting import wait_until
from . import cable

SERVER, CLIENT, PREFIX = "198.18.254.{}", "198.19.254.{}", 15
ENDS = {"receiver": (DESTINATION_MAC, SERVER), "sender": (SOURCE_MAC, CLIENT)}
LINK = "iperf"
FIRST_PORT = 5201
READY_DEADLINE_S = 30


def open_namespace(side: str, interface: str, number: int, deadline_s: float) -> int:
    """Make a namespace, and return the process that holds it. Neighbours are static, so no ARP is sent."""
    (mac, address), (peer_mac, peer) = ENDS[side], ENDS["sender" if side == "receiver" else "receiver"]
    holder = _spawn(side, "namespace", ["unshare", "--net", "sleep", f"{deadline_s:.0f}"])
    own = Path("/proc/self/ns/net").stat().st_ino
    wait_until(lambda: Path(f"/proc/{holder}/ns/net").stat().st_ino != own, READY_DEADLINE_S, interval=0.002)
    system.run("ip", "link", "add", "link", interface, "name", LINK, "address", mac, "netns", holder, "type", "macvlan")
    ip = [*inside(holder), "ip"]
    system.ask(*ip, "link", "set", LINK, "addrgenmode", "none")
    system.run(*ip, "address", "add", f"{address.format(number)}/{PREFIX}", "dev", LINK)
    system.run(*ip, "link", "set", LINK, "up")
    system.run(*ip, "neighbour", "add", peer.format(number), "lladdr", peer_mac, "dev", LINK, "nud", "permanent")
    return holder


def close_namespaces(side: str) -> None:
    """End iperf's namespaces. Once this returns, they send nothing more."""
    for holder in registered(side, "namespace"):
        if holder.is_alive():
            system.run(*inside(holder.pid), "ip", "link", "delete", LINK)
            holder.kill()


def inside(holder: int) -> list[str]:
    return ["nsenter", f"--target={holder}", "--net"]


class End(cable.End):
    def open(self, traffic: IperfTraffic, deadline_s: float) -> None:
        for number, interface in enumerate(self.engine["interfaces"], 1):
            holder = open_namespace("receiver", interface, number, deadline_s)
            for port in range(FIRST_PORT, FIRST_PORT + traffic["clients_per_nic"]):
                server = ["iperf3", "--server", "--one-off", "--version4", f"--port={port}"]
                mortal = ["timeout", f"{deadline_s:.0f}", "setpriv", "--pdeathsig=KILL"]
                _spawn("receiver", "server", [*inside(holder), *mortal, *server])
            _await_listening(holder, traffic["clients_per_nic"])

    def drain(self, process: Process) -> str | None:
        close_namespaces("receiver")
        return super().drain(process)


def _await_listening(holder: int, servers: int) -> None:
    sockets = Path(f"/proc/{holder}/net/tcp")
    if not wait_until(lambda: len(sockets.read_text().splitlines()) > servers, READY_DEADLINE_S):
        raise HostError("iperf3 does not start on the receiver. Try `iperf3 --server` there.")


def _spawn(side: str, name: str, command: list[str]) -> int:
    null = subprocess.DEVNULL
    pid = subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True).pid
    register(side, name, pid)
    return pid
