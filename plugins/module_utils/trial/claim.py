"""Which run a host belongs to. The claim is on the host, so that sweeps from different controllers see it."""

from __future__ import annotations

import json
import os
import time
from typing import Any, Mapping

from ..errors import HostError
from .folders import STATE
from .processes import registered

FILE = STATE / "claim.json"
# The variable in which a sweep's tasks name their run.
RUN = "SURIBENCH_RUN"
# One controller cannot see whether a run on another lives, so a claim lapses this long after the last trial.
# That outlasts the deadline for compiling Suricata.
LAPSE_S = 3 * 3600


def holder() -> dict[str, Any] | None:
    """The run that holds this host, as its controller described it, and whether the claim has `lapsed`."""
    try:
        found, idle_s = json.loads(FILE.read_text()), time.time() - FILE.stat().st_mtime
    except (FileNotFoundError, ValueError):
        return None
    return {**found, "lapsed": idle_s > LAPSE_S and not any(process.is_alive() for process in registered("*"))}


def take(new: Mapping[str, Any]) -> None:
    STATE.mkdir(mode=0o755, exist_ok=True)
    FILE.write_text(json.dumps(new) + "\n")


def release() -> None:
    FILE.unlink(missing_ok=True)


def renew() -> None:
    """A run that has lost the host must not end the trials of the one that has it now."""
    if RUN not in os.environ:
        return
    if not FILE.exists() or json.loads(FILE.read_text() or "{}").get("run") != os.environ[RUN]:
        raise HostError("Another run has taken this host over. Once it has ended, run the same command again.")
    FILE.touch()
