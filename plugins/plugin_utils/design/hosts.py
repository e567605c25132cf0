"""The hosts of one pair."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..cables import Cable, lay_cables
from ..errors import InputError

Json = dict[str, Any]

# A frame takes this much more of a link: its preamble, its check sequence and the gap behind it.
WIRE_BYTES = 24
# These drivers report a link speed, but are not bound by it.
VIRTUAL_DRIVERS = ("veth", "virtio_net", "tun")


@dataclass(frozen=True)
class Hosts:
    """Names, the facts of module host_info, and what the inventory says."""

    receiver: str
    senders: list[str]
    facts: dict[str, Json]
    builds: dict[str, Json]
    tuning_profiles: Json
    allow_reboot: bool
    shared_machine: bool
    kernel_arguments: list[str]
    # The receiver's, under other kernels than the one that it runs.
    nics_by_kernel: dict[str, list[Json]] = field(default_factory=dict)

    @property
    def sender(self) -> str:
        return self.senders[0]

    @property
    def shared_kernel(self) -> bool:
        receiver = self.facts[self.receiver]
        return any(
            (receiver["is_container"] or sender["is_container"])
            and all(receiver[key] == sender[key] for key in ("kernel", "booted_at"))
            for sender in map(self.facts.__getitem__, self.senders)
        )

    def cables(self, count: int) -> list[Cable]:
        """The cables that lead to the receiver's first test interfaces."""
        used = [nic["name"] for nic in self.nics(self.receiver, count)]
        names = {host: [nic["name"] for nic in facts["nics"]] for host, facts in self.facts.items()}
        laid = lay_cables(names[self.receiver], {sender: names[sender] for sender in self.senders})
        if len(laid) < count:
            raise InputError(
                f"nics: {count} needs as many cables, and the inventory gives {' and '.join(self.senders)} the "
                f"test_interfaces [{', '.join(cable.source for cable in laid)}]. Name more, or exclude those cells."
            )
        return [cable for cable in laid if cable.target in used]

    def sending_interfaces(self, count: int) -> list[str]:
        return [cable.source for cable in self.cables(count) if cable.sender == self.sender]

    def narrow_link(self, count: int, mtu: int) -> str | None:
        """The end of a message, if a cable cannot carry such frames."""
        for cable in self.cables(count):
            for host, name in ((cable.sender, cable.source), (self.receiver, cable.target)):
                if (found := self.nic(host, name)["mtu"]) < mtu:
                    return f"an MTU of {mtu}, and {name} on {host} has {found}. Set test_nic_mtu: {mtu}"
        return None

    def require_fast_links(self, factors: Mapping[str, Any], pps: float, frame_bytes: float) -> None:
        cables = self.cables(factors["nics"])
        for cable in cables:
            on_target = pps / factors["nics"] * (frame_bytes + WIRE_BYTES) * 8e-6
            on_source = on_target / min(factors["load"], sum(other.target == cable.target for other in cables))
            for host, name, mbps in ((cable.sender, cable.source, on_source), (self.receiver, cable.target, on_target)):
                nic = self.nic(host, name)
                if nic.get("speed") and nic["driver"] not in VIRTUAL_DRIVERS and mbps > nic["speed"]:
                    raise InputError(
                        f"A cell needs {mbps:,.0f} Mbit/s on {name} of {host}, whose link has {nic['speed']:,}. "
                        f"Each frame takes {WIRE_BYTES} bytes more on the cable than mbps counts. Lower the cell's "
                        f"rate to {int(100 * nic['speed'] / mbps)}% of what it is, or spread it over more nics."
                    )

    def nic(self, host: str, name: str) -> Json:
        return next(nic for nic in self.facts[host]["nics"] if nic["name"] == name)

    def nics(self, host: str, count: int) -> list[Json]:
        nics = self.facts[host]["nics"]
        if len(nics) < count:
            raise InputError(
                f"nics: {count} needs as many cables, and the inventory gives {host} the test_interfaces "
                f"[{', '.join(nic['name'] for nic in nics)}]. Name more, or exclude those cells."
            )
        return nics[:count]
