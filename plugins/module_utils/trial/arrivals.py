"""Counting our frames as they reach the capture sockets. The kernel does not count what a BPF filter takes out."""

from __future__ import annotations

import signal
import socket

from ..errors import HostError
from ..frames import DESTINATION_MAC, SOURCE_MAC
from ..order import Order
from ..waiting import wait_until
from .folders import TrialFolder
from .packet_socket import heard, listen
from .processes import Process, detach, registered

TELL = signal.SIGUSR1
# The kernel's count has 32 bits.
READ_EVERY_S = 10
ANSWER_DEADLINE_S = 60


def start_counting(order: Order, process: Process) -> None:
    """Count arriving frames, in a process that ends with the engine."""
    folder, engine = TrialFolder("receiver"), order["engine"]
    sources = (SOURCE_MAC, DESTINATION_MAC) if order["generator"]["two_way"] else (SOURCE_MAC,)
    listeners = [listen(name, source) for name in engine["macvtaps"] or engine["interfaces"] for source in sources]

    def count() -> None:
        frames = 0
        while process.is_alive():
            asked = signal.sigtimedwait([TELL], READ_EVERY_S)
            frames += sum(map(heard, listeners))
            if asked:
                folder.write("arrivals", {"frames": frames})

    for listener in listeners:
        # A tiny buffer, since the kernel spends least on a frame for which there is no room.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    signal.pthread_sigmask(signal.SIG_BLOCK, [TELL])
    detach("receiver", "arrivals", count, folder.logs / "arrivals-error.log")


def read_arrivals() -> int:
    folder = TrialFolder("receiver")
    (folder.logs / "arrivals.json").unlink(missing_ok=True)
    for counter in registered("receiver", "arrivals"):
        counter.send(TELL)
    if not wait_until(lambda: folder.has("arrivals"), ANSWER_DEADLINE_S, interval=0.002):
        raise HostError("The process that counts the frames before the filter has ended. Run the same command again.")
    return folder.read("arrivals")["frames"]
