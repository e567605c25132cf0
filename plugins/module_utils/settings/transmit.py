"""Give each sending CPU a transmit queue of its own (XPS)."""

from __future__ import annotations

from typing import Sequence

from . import system
from .knob import Knob, Settings, Subject

WORD_DIGITS = 8


class QueueCpus(Knob):
    """Each value is the mask of the CPUs that send through one queue, as a number."""

    def __init__(self, name: str) -> None:
        files = system.path("/sys/class/net", name, "queues").glob("tx-*/xps_cpus")
        self.files = {f"xps.{file.parent.name}": file for file in sorted(files)}

    def read(self) -> Settings:
        # With a single queue, the file cannot be read.
        masks = {setting: system.read(file) for setting, file in self.files.items()}
        return {setting: int(mask.replace(",", ""), 16) for setting, mask in masks.items() if mask}

    def write(self, changes: Settings) -> None:
        for setting, mask in changes.items():
            digits = f"{mask:x}"
            words = [digits[max(0, end - WORD_DIGITS) : end] for end in range(len(digits), 0, -WORD_DIGITS)]
            system.write(self.files[setting], ",".join(reversed(words)))


def wanted_transmit(name: str, cpus: Sequence[int]) -> Subject:
    """Give each CPU a queue of its own. An empty list restores the original mapping.

    Unless a CPU has exactly one queue, the kernel picks one by each packet's addresses: replays then contend for the
    queues, and the two directions of a flow overtake each other. A host that refuses still sends, only more slowly.
    """
    subject = Subject("transmit", name, [QueueCpus(name)])
    queues = list(subject.actual) if cpus and len(subject.actual) > 1 else []
    senders = sorted(set(cpus))
    wanted = {queue: sum(1 << cpu for cpu in senders[place :: len(queues)]) for place, queue in enumerate(queues)}
    return subject.want(wanted, optional=queues)
