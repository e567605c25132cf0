"""The hosts' ends of the generators. A file here has a class `End` for the receiver, or a `send` for the sender."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from ..order import Order

    # Ansible sends a host only the files that it finds imported. A task then loads the one that its order names.
    from . import cable, iperf, iperf_clients, offline, tcpreplay  # noqa: F401 pylint: disable=unused-import


def receiving_end(order: Order) -> cable.End:
    return import_module(f".{order['generator']['receiver']}", __name__).End(order)


def sending_end(order: Order) -> Callable[..., dict[str, Any]]:
    """The generator's `send`: given the traffic, a log folder, the monitor and CPUs, it returns replay.json's data."""
    return import_module(f".{order['generator']['sender']}", __name__).send
