"""Find the IRQ of each receive queue, and pin it to a CPU."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Sequence

from . import link, system
from .knob import Knob, Settings, Subject

# Before Linux 6.12, bnxt cuts the names of its handlers to this length, and with them the numbers of its queues.
_BNXT_NAME_LENGTH = 17


def bus_device(name: str) -> Path:
    """Return the sysfs folder of the hardware behind an interface. A virtual one's does not exist."""
    device = system.path("/sys/class/net", name, "device").resolve()
    return device.parent if device.name.startswith("virtio") else device


def device_irqs(name: str) -> list[int]:
    """Return every IRQ of the device behind an interface, in use or not."""
    device = bus_device(name)
    vectors = sorted(int(file.name) for file in device.glob("msi_irqs/*"))
    line = int(system.read(device / "irq") or 0)
    return vectors or ([line] if line else [])


def queue_irqs(name: str) -> dict[int, int]:
    """Return the IRQ of each receive queue in use. Most drivers have none while the interface is down."""
    handlers = [(handler, irq) for irq in device_irqs(name) for handler in _attribute(irq, "actions").split(",")]
    driver = link.driver(name)
    own = {irq: handler for handler, irq in handlers if handler.startswith(f"{name}-")}
    if driver == "bnxt_en" and max(map(len, own.values()), default=0) == _BNXT_NAME_LENGTH:
        found = dict(enumerate(sorted(own, key=lambda irq: int(_attribute(irq, "hwirq") or irq))))
    else:
        found = _by_number(name, handlers)
    # From Linux 6.4 to 6.8, mlx5 counts from 1.
    first = min(found, default=0) if driver == "mlx5_core" else 0
    in_use = len(list(system.path("/sys/class/net", name, "queues").glob("rx-*")))
    return {number - first: irq for number, irq in sorted(found.items()) if number - first < in_use}


def _attribute(irq: int, name: str) -> str:
    return system.read(system.path("/sys/kernel/irq", irq, name)) or ""


def _by_number(name: str, handlers: Sequence[tuple[str, int]]) -> dict[int, int]:
    interface = re.escape(name)
    numbered = re.compile(
        rf"(?:.*-)?{interface}-(?:TxRx|Tx-Rx|rx|fp)-(\d+)"  # Intel, Broadcom, Amazon, QLogic
        rf"|{interface}-rxtx-(\d+)"  # Netronome, VMware
        r"|mlx5_comp(\d+)(?:@.*)?"
        r"|virtio\d+-input\.(\d+)"
    )
    found, unnumbered = {}, {}
    for handler, irq in handlers:
        if match := numbered.fullmatch(handler):
            found[int("".join(match.groups("")))] = irq
        elif handler == name:
            unnumbered[0] = irq  # A NIC with a single IRQ; beside numbered ones, it reports the link.
    return found or unnumbered


class QueueIrqs(Knob):
    """Settings are named by queue, because IRQ numbers change whenever the driver rebuilds its queues."""

    def __init__(self, name: str) -> None:
        self.files = {
            f"irq.queue{queue}": system.path("/proc/irq", irq, "smp_affinity_list")
            for queue, irq in queue_irqs(name).items()
        }

    def read(self) -> Settings:
        return {setting: system.read(file) for setting, file in self.files.items()}

    def write(self, changes: Settings) -> None:
        for setting, cpus in changes.items():
            system.write(self.files[setting], cpus)


def wanted_irqs(name: str, cpus: Sequence[int]) -> Subject:
    """Set the goal of queue N's IRQ to cpus[N]. An empty list restores the original CPUs."""
    wanted = {f"irq.queue{queue}": str(cpu) for queue, cpu in enumerate(cpus)}
    return Subject("irqs", name, [QueueIrqs(name)]).want(wanted)
