"""A sender's part in one trial."""

from __future__ import annotations

import os
import signal
from typing import Any, Mapping

from ..errors import HostError
from ..trial import claim
from ..trial.folders import TrialFolder
from ..trial.link import await_link, carrier_changes
from ..trial.monitor import Monitor
from ..trial.nic_counters import frames_transmitted
from ..trial.pulse import start_pulse
from ..trial.reset import reset
from . import iperf_clients, tcpreplay
from .cores import replay_cpus

SENDERS = {"tcpreplay": tcpreplay.send, "iperf_tcp": iperf_clients.send, "iperf_udp": iperf_clients.send}


class Sending:
    def __init__(self, params: Mapping[str, Any]) -> None:
        """Reset the sender, and wait for its links."""
        self.traffic, self.limits = params["traffic"], params["limits"]
        allowed = sorted(os.sched_getaffinity(0), reverse=True)
        if not set(params["cpus"]) <= set(allowed):
            raise HostError(f"sweep_sender_cpus names a core that the sender lacks. It has {sorted(allowed)}.")
        self.cpus = params["cpus"] or replay_cpus(self.traffic["interfaces"][0])
        claim.renew()
        reset("sender", self.traffic["interfaces"])
        for name in self.traffic["interfaces"]:
            await_link(name)
        self.folder = TrialFolder("sender")
        self.folder.create(self.traffic.get("ticket"))

    def send(self, suffix: str = "", **more: Any) -> None:
        """A `suffix` tells the files of several senders apart."""
        log = self.folder.logs / f"sender{suffix}-monitor.jsonl"
        monitor = Monitor(log, self.traffic["interfaces"], self.limits["sample_s"])
        interfaces = self.traffic["interfaces"]
        links, before = carrier_changes(interfaces), frames_transmitted(interfaces)
        pulse = start_pulse("sender", self.folder.logs / f"sender{suffix}-stalls.jsonl")
        record = SENDERS[self.traffic["generator"]](self.traffic, self.folder.logs, monitor, self.cpus)
        pulse.send(signal.SIGKILL)
        # tcpreplay also counts the frames that its kernel then drops.
        record["transmitted"] = frames_transmitted(interfaces) - before
        record["lost_links"] = [name for name, changes in carrier_changes(interfaces).items() if changes != links[name]]
        self.folder.write(f"replay{suffix}", {**record, **more})
        self.folder.finish()
