"""Where the engine runs: one class for each value of the factor `setup`."""

from __future__ import annotations

from ..order import Order
from .bare import Bare


def setup_of(order: Order) -> Bare:
    # Imported late: each task compiles what it imports, and most trials need only the bare setup.
    if order["engine"]["runtime"] == "docker":
        from .docker import Docker

        return Docker(order)
    if guest := order["engine"]["guest"]:
        from .vm import Vm

        return Vm(order, guest)
    return Bare(order)
