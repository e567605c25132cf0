"""Monitoring a host through one spell of traffic, with a mark at its first packet and one at the end of the drain."""

from __future__ import annotations

import select
import signal
import socket
import time

from ..frames import SOURCE_MAC
from ..order import Order
from .monitor import ENDING_S, Monitor
from .packet_socket import listen

# How soon the end of what is observed is noticed before the traffic.
GLANCE_S = 0.2
RELEASE = signal.SIGUSR1


class Observer:
    """A subclass says what is observed, and when that has drained."""

    def __init__(self, monitor: Monitor, order: Order) -> None:
        self.monitor = monitor
        self.traffic, self.timeouts = order["traffic"], order["timeouts"]
        self.pids: list[int] = []
        self.deadline = time.monotonic() + lifetime_s(order)
        signal.pthread_sigmask(signal.SIG_BLOCK, [RELEASE])

    def is_alive(self) -> bool:
        raise NotImplementedError

    def pause(self, seconds: float) -> None:
        """Sleep, at most until what is observed ends."""
        raise NotImplementedError

    def is_running(self) -> bool:
        return self.is_alive() and time.monotonic() < self.deadline

    def mark_traffic(self) -> float:
        began = time.monotonic()
        self.monitor.sample(self.pids, "traffic")
        self.deadline = began + self.traffic["deadline_s"] + self.timeouts["drain_s"] + self.timeouts["stop_s"]
        return began

    def await_first_packet(self, listeners: list[socket.socket]) -> bool:
        heard = False
        while not heard and self.is_running():
            self.monitor.sample_if_due(self.pids)
            heard = bool(select.select(listeners, [], [], min(self.monitor.seconds_to_next(), GLANCE_S))[0])
        return heard

    def await_release(self) -> bool:
        """Traffic that no cable brings begins at a signal."""
        released = False
        while not released and self.is_running():
            self.monitor.sample_if_due(self.pids)
            released = bool(signal.sigtimedwait([RELEASE], min(self.monitor.seconds_to_next(), GLANCE_S)))
        return released

    def monitor_traffic(self, began: float) -> None:
        """Return at its planned end."""
        end = began + self.traffic["seconds"]
        self.monitor_until(end - ENDING_S)
        self.monitor.sample(self.pids, "ending")
        self.monitor_until(end)

    def monitor_until(self, end: float) -> None:
        while self.is_running() and (left := end - time.monotonic()) > 0:
            self.monitor.sample_if_due(self.pids)
            self.pause(min(left, self.monitor.seconds_to_next()))


def listen_on(interfaces: list[str]) -> list[socket.socket]:
    return [listen(name, SOURCE_MAC) for name in interfaces]


def close_all(listeners: list[socket.socket]) -> None:
    for listener in listeners:
        listener.close()


def lifetime_s(order: Order) -> float:
    """The longest that a trial can take on the receiver."""
    timeouts = order["timeouts"]
    return timeouts["start_s"] + order["traffic"]["deadline_s"] + timeouts["drain_s"] + timeouts["stop_s"]
