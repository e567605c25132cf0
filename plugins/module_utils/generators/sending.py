"""A sender's part in one trial."""

from __future__ import annotations

import os
import signal
from typing import Any, Mapping

from ..errors import HostError
from ..trial import claim
from ..trial.folders import TrialFolder
from ..trial.link import await_link
from ..trial.monitor import Monitor
from ..trial.pulse import start_pulse
from ..trial.reset import reset
from . import iperf_clients, tcpreplay

SENDERS = {"tcpreplay": tcpreplay.send, "iperf_tcp": iperf_clients.send, "iperf_udp": iperf_clients.send}


class Sending:
    def __init__(self, params: Mapping[str, Any]) -> None:
        """Reset the sender, and wait for its links."""
        self.traffic, self.limits = params["traffic"], params["limits"]
        allowed = sorted(os.sched_getaffinity(0), reverse=True)
        if not set(params["cpus"]) <= set(allowed):
            raise HostError(f"sweep_sender_cpus names a core that the sender lacks. It has {sorted(allowed)}.")
        self.cpus = params["cpus"] or allowed[:-1] or allowed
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
        pulse = start_pulse("sender", self.folder.logs / f"sender{suffix}-stalls.jsonl")
        record = SENDERS[self.traffic["generator"]](self.traffic, self.folder.logs, monitor, self.cpus)
        pulse.send(signal.SIGKILL)
        self.folder.write(f"replay{suffix}", {**record, **more})
        self.folder.finish()
