"""Claims on a results folder or a host, which end with the run that made them."""

from __future__ import annotations

import fcntl
import getpass
import json
import os
import socket
from pathlib import Path

from ...module_utils.settings import system
from ..ansible_internals import playbook_pid
from ..controller import require_libraries
from ..design.hosts import Json
from ..errors import InputError


def this_run(purpose: str) -> Json:
    """Ansible runs each task in a process of its own, so a claim names the playbook's instead of staying locked."""
    require_libraries(["psutil"], "suribench")
    holder = {**_controller(), "boot": _boot(), "pid": playbook_pid(), "born": _birth(playbook_pid())}
    return {**holder, "run": "/".join(map(str, holder.values())), "user": getpass.getuser(), "purpose": purpose}


def gives_way(holder: Json, take_over: bool) -> bool:
    """Whether a claim may be taken over. For a run on another controller, only the user or a timeout can say."""
    if not _is_local(holder):
        return take_over or holder.get("lapsed", False)
    return holder["boot"] != _boot() or holder["born"] != _birth(holder["pid"])


def refusal(what: str, holder: Json) -> str:
    who = f"process {holder['pid']} of {holder.get('user')} on {holder.get('controller')}"
    remedy = "" if _is_local(holder) else " If it has died, add -e sweep_take_over=true."
    return f"{what} is held by {who}, which runs {holder['purpose']}. Wait for it, or stop it.{remedy}"


def claim_folder(file: Path, purpose: str, take_over: bool) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    ours = this_run(purpose)
    with file.open("a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        held = json.loads(record.read() or "{}")
        if held and held.get("run") != ours["run"] and not gives_way(held, take_over):
            raise InputError(refusal(f"The results folder {file.parent}", held))
        record.truncate(0)
        json.dump(ours, record)


def _is_local(holder: Json) -> bool:
    return all(holder.get(key, ours) == ours for key, ours in _controller().items())


def _controller() -> Json:
    """Identify this controller by more than its name, which machines from one image often share."""
    return {"controller": socket.gethostname(), "machine": system.read(Path("/etc/machine-id"))}


def _boot() -> str | None:
    """Only Linux names its boots, and only there does a birth count from the boot."""
    return system.read(Path("/proc/sys/kernel/random/boot_id"))


def _birth(pid: int) -> str | None:
    """The clock tick at which a process started, which tells it from a later one with its id. None if it has ended."""
    # So that a controller without it is told how to install it.
    import psutil

    try:
        # On Linux, psutil adds the time of the boot, which moves whenever the clock is set.
        origin = psutil.boot_time() if psutil.LINUX else 0
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return str(round((process.create_time() - origin) * os.sysconf("SC_CLK_TCK")))
    except (psutil.NoSuchProcess, psutil.AccessDenied):
        return None
