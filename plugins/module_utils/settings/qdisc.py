"""Make a sender's frames leave in the order in which they were sent, and all of them.

fq_codel, which systemd makes the default, reorders frames, and drops some that tcpreplay has counted as sent.
"""

from __future__ import annotations

import re

from . import system
from .knob import Knob, Settings, Subject

_FIFO = "pfifo_fast"
_IN_ORDER = {_FIFO, "pfifo", "bfifo", "noqueue"}
# The handles of the root qdisc that the kernel makes by itself, and of ours.
_DEFAULT, _OURS = "0:", "5b:"


class Qdisc(Knob):
    """The kinds of qdisc on the transmit queues. An interface has none until it has been up."""

    def __init__(self, name: str) -> None:
        self.name = name

    def read(self) -> Settings:
        qdiscs = self._list()
        # We could not put back what the owner has built.
        is_owners = any(handle not in (_DEFAULT, _OURS) for __, handle, parent in qdiscs if not parent)
        self.fixed = frozenset({"qdisc"} if is_owners else ())
        kinds = {kind for kind, __, __ in qdiscs} - {"mq", "noop"}
        return {"qdisc": ",".join(sorted(kinds))} if kinds else {}

    def write(self, changes: Settings) -> None:
        if changes["qdisc"] != _FIFO:
            self._tc("delete", "root")  # The kernel then makes the default again.
        elif any(kind == "mq" for kind, __, __ in self._list()):
            # The queues of the kernel's own mq cannot be named. One qdisc for all would make the replays contend.
            self._tc("replace", "root", "handle", _OURS, "mq")
            for queue in [parent for __, __, parent in self._list() if parent]:
                self._tc("replace", "parent", queue, _FIFO)
        else:
            self._tc("replace", "root", "handle", _OURS, _FIFO)

    def _list(self) -> list[tuple[str, str, str]]:
        """Return the kind, handle and parent of each. The root has no parent."""
        listing = system.run("tc", "qdisc", "show", "dev", self.name)
        return re.findall(r"^qdisc (\S+) (\S+) (?:root|parent (?!ffff:)(\S+))", listing, re.MULTILINE)

    def _tc(self, verb: str, *words: str) -> None:
        system.run("tc", "qdisc", verb, "dev", self.name, *words)


def wanted_qdisc(name: str) -> Subject:
    """Leave a qdisc that keeps the order, and replace any other."""
    subject = Subject("qdisc", name, [Qdisc(name)])
    found = subject.original("qdisc") or _FIFO
    in_order = _IN_ORDER.issuperset(found.split(","))
    return subject.want({} if in_order else {"qdisc": _FIFO}, optional=["qdisc"])
