"""Keeping apt's daily jobs, and with them unattended upgrades and their restarts, off a claimed host."""

from __future__ import annotations

import contextlib
from pathlib import Path

from ..errors import HostError
from ..settings import system
from ..waiting import wait_until
from . import claim

SERVICES = ("apt-daily.service", "apt-daily-upgrade.service")
# The condition outlasts a reboot, and lapses with the claim. So a run that is killed holds no security update back.
DROP_IN = f"""\
# suribench: skip this job while a run holds the host. playbooks/restore.yml removes this file.
[Service]
ExecCondition=/bin/sh -c '! find {claim.FILE} -mmin -{claim.LAPSE_S // 60} 2>/dev/null | grep -q .'
"""
NEEDRESTART_FOLDER = "/etc/needrestart/conf.d"
# From Ubuntu 24.04, needrestart restarts services without asking after anyone's apt run.
NEEDRESTART_EXEMPTION = """\
# suribench: a restart would end a trial. playbooks/restore.yml removes this file.
$nrconf{override_rc}{qr(^suribench)} = 0;
"""
RUNNING_JOB_DEADLINE_S = 1800


def hold() -> None:
    """Hold apt's jobs back on a claimed host. A running job is waited for: dpkg must not be interrupted."""
    if not system.path("/run/systemd/system").is_dir():
        return
    if missing := {file: text for file, text in _files().items() if system.read(file) != text.strip()}:
        for file, text in missing.items():
            file.parent.mkdir(exist_ok=True)
            file.write_text(text)
        system.run("systemctl", "daemon-reload")
    if not wait_until(_are_idle, RUNNING_JOB_DEADLINE_S, interval=1):
        raise HostError(
            f"apt's daily job has been running for over {RUNNING_JOB_DEADLINE_S // 60} minutes, and would disturb "
            "every measurement. See `systemctl status apt-daily apt-daily-upgrade`."
        )


def remove() -> bool:
    """Let apt's jobs run again, and return whether anything had held them back."""
    present = [file for file in _files() if file.exists()]
    for file in present:
        file.unlink()
    for file in _drop_ins():
        with contextlib.suppress(OSError):
            file.parent.rmdir()
    if present:
        system.run("systemctl", "daemon-reload")
    return bool(present)


def _files() -> dict[Path, str]:
    files = dict.fromkeys(_drop_ins(), DROP_IN)
    if system.path(NEEDRESTART_FOLDER).is_dir():
        files[system.path(NEEDRESTART_FOLDER, "suribench.conf")] = NEEDRESTART_EXEMPTION
    return files


def _drop_ins() -> list[Path]:
    return [system.path("/etc/systemd/system", f"{service}.d", "suribench.conf") for service in SERVICES]


def _are_idle() -> bool:
    return "activating" not in system.run("systemctl", "show", "--value", "--property=ActiveState", *SERVICES)
