"""Apply a host's tuning at each boot, with a copy of the very code that first applied it."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any, Mapping

from .errors import HostError
from .host_tuning import apply_host
from .own_code import sources
from .settings import system
from .settings.irq import bus_device
from .waiting import wait_until

_FOLDER = "/var/lib/suribench/boot"
_PACKAGE = "suribench_boot"
_UNIT = "/etc/systemd/system/suribench-tuning.service"
_ENABLED = "/etc/systemd/system/multi-user.target.wants/suribench-tuning.service"
_DRIVER_WAIT_S = 30
_UNIT_TEXT = f"""\
# Written by suribench. playbooks/restore.yml removes it.
[Unit]
Description=NIC, IRQ and CPU settings for suribench
After=network.target irqbalance.service
# Whoever can log in finds the settings in force.
Before=ssh.service

[Service]
Type=oneshot
RemainAfterExit=yes
TimeoutStartSec=120
WorkingDirectory={_FOLDER}
ExecStart=/usr/bin/python3 -B -m {_PACKAGE}.boot_tuning

[Install]
WantedBy=multi-user.target
"""


def state(wanted: Mapping[str, Any]) -> str:
    """Tell whether the next boot would apply these settings: `installed`, `outdated` or `absent`."""
    if not system.path(_ENABLED).is_symlink():
        return "absent"
    current = all(system.read(file) == text.strip() for file, text in _files(wanted).items())
    return "installed" if current else "outdated"


def install(wanted: Mapping[str, Any]) -> None:
    remove()
    for file, text in _files(wanted).items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    system.path(_ENABLED).parent.mkdir(exist_ok=True)
    system.path(_ENABLED).symlink_to(_UNIT)
    system.run("systemctl", "daemon-reload")


def is_present() -> bool:
    return system.path(_FOLDER).exists()


def remove() -> None:
    system.path(_ENABLED).unlink(missing_ok=True)
    system.path(_UNIT).unlink(missing_ok=True)
    if is_present():
        shutil.rmtree(system.path(_FOLDER))


def _files(wanted: Mapping[str, Any]) -> dict[Path, str]:
    devices = {nic["name"]: str(bus_device(nic["name"])) for nic in wanted["nics"]}
    # The host remembers `sends` by itself, so the roles `sender` and `tuning` agree on the unit.
    wanted = {**wanted, "nics": [{key: nic[key] for key in nic if key != "sends"} for nic in wanted["nics"]]}
    return {
        system.path(_FOLDER, "tuning.json"): json.dumps({"wanted": wanted, "devices": devices}, sort_keys=True),
        system.path(_UNIT): _UNIT_TEXT,
        **{system.path(_FOLDER, _PACKAGE, path): source for path, source in sources().items()},
    }


def apply_saved() -> None:
    saved = json.loads(system.path(_FOLDER, "tuning.json").read_text())

    def misplaced() -> list[str]:
        return [name for name, device in saved["devices"].items() if str(bus_device(name)) != device]

    # This early there may be no route yet by which the guard could know a management NIC that took a test NIC's name.
    if not wait_until(lambda: not misplaced(), _DRIVER_WAIT_S, interval=0.2):
        raise HostError(f"{', '.join(misplaced())}: not the device that was provisioned. Run playbooks/provision.yml.")
    apply_host(saved["wanted"])


if __name__ == "__main__":
    try:
        apply_saved()
    except HostError as error:
        raise SystemExit(str(error)) from None
