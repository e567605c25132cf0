"""The guest's half of starting and stopping the engine."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Mapping

from ..host_tuning import apply_host
from ..identity import read_mitigations
from ..trial import engine as engine_control

# pylint: disable=unused-import
from ..trial import probe  # noqa: F401 (a search calls it in the guest)
from ..trial.engine import Record
from ..trial.launcher import Launcher


def start_in_guest(params: Mapping[str, Any]) -> Record:
    apply_host(params["engine"]["host"])
    record = engine_control.start(params, Launcher())
    guest = {
        "accelerator": params["engine"]["guest"]["accelerator"],
        "guest_kernel": os.uname().release,
        "guest_kernel_args": Path("/proc/cmdline").read_text().partition(" -- ")[0],
        "guest_mitigations": read_mitigations(),
    }
    return {**record, "ran": {**record.get("ran", {}), **guest}}


def stop_in_guest(engine: Mapping[str, Any], limits: Mapping[str, float], start: Record) -> Record:
    record = engine_control.stop(engine, limits, start)
    # The receiver reads the logs from the disk.
    os.sync()
    return record
