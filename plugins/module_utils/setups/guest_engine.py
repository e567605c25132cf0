"""The guest's half of starting and stopping the engine."""

from __future__ import annotations

import os
from pathlib import Path

from ..host_tuning import apply_host
from ..identity import read_mitigations
from ..order import Order

# pylint: disable=unused-import
from ..suricata import probe  # noqa: F401 (a search calls it in the guest)
from ..trial import engine as engine_control
from ..trial.engine import Record
from ..trial.launcher import Launcher


def start_in_guest(order: Order) -> Record:
    apply_host(order["engine"]["host"])
    record = engine_control.start(order, Launcher())
    guest = {
        "guest_kernel": os.uname().release,
        "guest_kernel_args": Path("/proc/cmdline").read_text().partition(" -- ")[0],
        "guest_mitigations": read_mitigations(),
    }
    return {**record, "ran": {**record.get("ran", {}), **guest}}


def stop_in_guest(order: Order, start: Record) -> Record:
    record = engine_control.stop(order, start)
    # The receiver reads the logs from the disk.
    os.sync()
    return record
