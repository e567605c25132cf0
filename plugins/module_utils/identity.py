"""Which machine this is, and what it runs."""

from __future__ import annotations

import re
from typing import Any

from .kernel.grub import MENU
from .settings import system


def read_identity() -> dict[str, Any]:
    def text(path: str) -> str:
        return system.read(system.path(path)) or ""

    def found(pattern: str, source: str) -> str | None:
        match = re.search(pattern, source, re.MULTILINE)
        return match[1] if match else None

    tcpreplay = system.ask("sh", "-c", "tcpreplay --version 2>&1") if system.installed("tcpreplay") else ""
    return {
        "machine_id": text("/etc/machine-id"),
        "product": f"{text('/sys/class/dmi/id/sys_vendor')} {text('/sys/class/dmi/id/product_name')}".strip(),
        "os": found(r'^PRETTY_NAME="?([^"\n]*)', text("/etc/os-release")),
        "kernel_args": text("/proc/cmdline").split(),
        "grub": system.path(MENU).exists(),
        # A container has a boot id of its own, but not a boot time.
        "booted_at": found(r"^btime (\d+)", text("/proc/stat")),
        "tcpreplay": found(r"tcpreplay version: (\S+)", tcpreplay),
    }
