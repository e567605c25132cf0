"""Claims on a results folder or a host, which end with the run that made them."""

from __future__ import annotations

import fcntl
import json
from pathlib import Path

from ...module_utils.trial.processes import Process
from ..errors import InputError


def claim(file: Path, holder: int, what: str, purpose: str) -> None:
    """Ansible runs each task in a process of its own, so the claim names its holder instead of staying locked."""
    file.parent.mkdir(parents=True, exist_ok=True)
    boot = Path("/proc/sys/kernel/random/boot_id").read_text()
    with file.open("a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        held = json.loads(record.read() or "{}")
        if held and held["pid"] != holder and held["boot"] == boot and Process(held["pid"], held["born"]).is_alive():
            raise InputError(
                f"{what} is held by process {held['pid']}, which runs {held['purpose']}. Wait for it, or stop it."
            )
        record.truncate(0)
        json.dump({"pid": holder, "born": Process.of(holder).born, "boot": boot, "purpose": purpose}, record)
