"""iperf clients on the sender talk to servers on the receiver."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ....analysis.suribench.record import Trial
from ...module_utils.frames import ETHERNET_HEADER_BYTES
from ...module_utils.order import IperfTraffic
from ..errors import InputError
from ..judge.faults import Record, cause
from ..matrix.values import Factors
from .base import GRACE_S, RATE_TOLERANCE, SLOWNESS, Generator, Sent

if TYPE_CHECKING:
    from ..design.hosts import Hosts
    from ..design.plan import Plan

DEFAULTS = {"packet_size": 1514, "streams": 1, "duration": 10}
DEFAULT_MBPS = 100


class Iperf(Generator[IperfTraffic]):
    ends = {"receiver": "iperf", "sender": "iperf_clients", "two_way": True}  # noqa: RUF012
    packages, idle_services = ("iperf3",), ("iperf3.service",)
    uses_trace = False

    def __init__(self, name: str, is_udp: bool, smallest_frame: int) -> None:
        self.name, self.is_udp, self.smallest_frame = name, is_udp, smallest_frame

    def fill(self, cell: Factors) -> Factors:
        for factor, remedy in (("multiplier", "mbps or pps"), ("loops", "duration")):
            if cell[factor]:
                raise InputError(f"{self.name} replays no trace, so has no {factor}. Give its cells {remedy} instead.")
        cell = cell | {name: cell[name] or default for name, default in DEFAULTS.items()}
        if cell["duration"] != int(cell["duration"]):
            raise InputError(f"{self.name} runs for whole seconds, not {cell['duration']}. Round the duration.")
        if cell["packet_size"] < self.smallest_frame:
            raise InputError(f"{self.name} needs a packet_size of {self.smallest_frame} bytes or more.")
        if cell["setup"] in ("docker_macvtap", "vm"):
            raise InputError(
                f"{self.name} cannot answer through the passthrough macvtap of setup {cell['setup']}. "
                "Exclude that cell."
            )
        return {**cell, "trace": None, "flows": None, "mbps": None if cell["pps"] else cell["mbps"] or DEFAULT_MBPS}

    def order(self, plan: Plan, factors: Factors, hosts: Hosts) -> IperfTraffic:
        size, interfaces = factors["packet_size"], hosts.sending_interfaces(factors["nics"])
        if len(interfaces) < factors["nics"]:
            raise InputError(f"{self.name} runs from one sender, and {hosts.sender} has too few cables. Lower nics.")
        if narrow := hosts.narrow_link(factors["nics"], size - ETHERNET_HEADER_BYTES):
            raise InputError(f"packet_size: {size} needs {narrow}, or choose a smaller size.")
        client_pps = factors["pps"] or factors["mbps"] * 1e6 / 8 / size
        wanted_pps = client_pps * factors["load"] * factors["nics"]
        hosts.require_fast_links(factors, wanted_pps, size)
        return IperfTraffic(
            interfaces=interfaces,
            seconds=factors["duration"],
            deadline_s=SLOWNESS * factors["duration"] + GRACE_S,
            wanted_pps=wanted_pps,
            canaries=None,
            canaries_at_most=None,
            flows_reused=False,
            is_udp=self.is_udp,
            clients_per_nic=factors["load"],
            streams=factors["streams"],
            packet_size=size,
            client_pps=client_pps,
        )

    def read(self, trial: Trial, folder: Path, traffic: IperfTraffic, run: Record, transmitted: int) -> Sent:
        """iperf counts no packets for TCP, so `sent` is what both ends' NICs transmitted."""
        trial.measures["sent"] = sent = run["transmitted"] + transmitted
        if not run["in_time"]:
            return Sent(f"iperf had not finished after {traffic['deadline_s']:.0f} s, and was stopped.")
        seconds = []
        for number, process in enumerate(run["replays"], 1):
            report = _report(folder / f"iperf-{number}.json")
            if process["status"] or "error" in report or not report:
                return Sent(f"iperf failed: {report.get('error') or cause(process)}.")
            total = report["end"].get("sum_sent") or report["end"]["sum"]
            if abs(share := total["bits_per_second"] / run["wanted_bits_per_s"] - 1) > RATE_TOLERANCE:
                return Sent.off_rate(f"iperf's bandwidth was {share:+.1%} off.")
            seconds.append(total["seconds"])
            trial.ran["generator"] = report["start"]["version"]
        ends = [process["ended"] for process in run["replays"]]
        began = min(end - length for end, length in zip(ends, seconds, strict=True))
        trial.measures.update(traffic_s=max(seconds), achieved_pps=sent / max(seconds))
        return Sent.between(began, max(ends), traffic["seconds"], transmitted)


def _report(path: Path) -> Record:
    """Warnings may come before the report, and a client that was killed leaves none."""
    import orjson

    text = path.read_bytes()
    try:
        return orjson.loads(text[text.find(b"{") : text.rfind(b"}") + 1])
    except orjson.JSONDecodeError:
        return {}


# TCP's smallest frame follows from the smallest segment that iperf takes. UDP's is Ethernet's smallest.
GENERATORS = (Iperf("iperf_tcp", is_udp=False, smallest_frame=142), Iperf("iperf_udp", is_udp=True, smallest_frame=60))
