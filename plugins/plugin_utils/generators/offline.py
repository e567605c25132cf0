"""Suricata reads from a file the packets that tcpreplay would send."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from ....analysis.suribench.record import Trial
from ...module_utils.frames import PCAP_RECORD
from ...module_utils.order import OfflineTraffic, Passes
from ..errors import InputError
from ..judge.faults import Record
from ..matrix.values import Factors
from ..traffic.replay import READING_PPS
from .base import GRACE_S, Generator, Sent
from .tcpreplay import TCPREPLAY

if TYPE_CHECKING:
    from ..design.hosts import Hosts
    from ..design.plan import Plan

SLOWEST_READING_PPS = 100
FEWEST_PACKETS = 4000
MOST_UNTIMED = 0.1


class Offline(Generator[OfflineTraffic]):
    name = "offline"
    ends = {"receiver": "offline", "sender": None, "two_way": False}  # noqa: RUF012

    def fill(self, cell: Factors) -> Factors:
        """A rate matters only beside a duration. One thread reads a file, which is `workers` with one thread."""
        cell = TCPREPLAY.fill(cell) | {"nics": 1, "capture_threads": 1}
        return {
            **cell,
            **({} if cell["duration"] else dict.fromkeys(("multiplier", "pps", "mbps"))),
            "runmode": "single" if cell["runmode"] == "workers" else cell["runmode"],
            "setup": "docker" if cell["setup"] == "docker_macvtap" else cell["setup"],
        }

    def order(self, plan: Plan, factors: Factors, hosts: Hosts) -> OfflineTraffic:
        replay, stream = plan.replay(factors), plan.stream(factors)
        if replay.packets < FEWEST_PACKETS:
            raise InputError(
                f"Suricata would read {replay.packets:,} packets of {factors['trace']} too fast to be timed. "
                f"Raise loops, so that the offline cells have {FEWEST_PACKETS:,} or more."
            )
        parts = [
            Passes(first_copy=r["first_copy"], copy_step=r["copy_step"], packets=r["packets"]) for r in replay.replays
        ]
        name = f"offline-{hashlib.sha256(repr((stream, parts)).encode()).hexdigest()[:16]}.pcap"
        size = replay.bytes + PCAP_RECORD.size * replay.packets
        canaries, at_most = plan.canaries(factors, hosts)
        return OfflineTraffic(
            interfaces=[],
            # A guess: the rate and duration of the cell only chose the packets.
            seconds=replay.packets / READING_PPS,
            deadline_s=replay.packets / SLOWEST_READING_PPS + GRACE_S,
            wanted_pps=None,
            canaries=canaries,
            canaries_at_most=at_most,
            flows_reused=replay.flows_reused,
            file={"name": name, "bytes": size, "stream": stream, "replays": parts},
            packets=replay.packets,
        )

    def read(self, trial: Trial, folder: Path, traffic: OfflineTraffic, run: Record, transmitted: int) -> Sent:
        import orjson

        trial.measures.update(sent=traffic["packets"], dropped=0)
        untimed = orjson.loads((folder / "engine-released.json").read_bytes())["share_read"]
        if untimed > MOST_UNTIMED:
            return Sent(f"Suricata had read {untimed:.0%} of the capture before it could be timed. Raise loops.")
        return Sent(untimed_share=untimed)


GENERATORS = (Offline(),)
