"""Which machine this is, and what it runs."""

from __future__ import annotations

import re
from typing import Any

from .kernel import grub
from .settings import system

# What a guest needs of the CPU, what keeps its clock cheap, and what softens page table isolation.
TELLING_FLAGS = (
    *("hypervisor", "vmx", "svm", "ept", "npt", "vpid", "avic"),
    *("constant_tsc", "nonstop_tsc", "rdtscp", "tsc_adjust", "tsc_scale"),
    *("pcid", "invpcid"),
)


def read_identity() -> dict[str, Any]:
    tcpreplay = system.ask("sh", "-c", "tcpreplay --version 2>&1") if system.installed("tcpreplay") else ""
    return {
        "machine_id": _text("/etc/machine-id"),
        "product": f"{_text('/sys/class/dmi/id/sys_vendor')} {_text('/sys/class/dmi/id/product_name')}".strip(),
        "os": system.find(r'PRETTY_NAME="?([^"\n]*)', "/etc/os-release"),
        "kernel_args": _text("/proc/cmdline").split(),
        "grub": system.path(grub.MENU).exists(),
        "grub_boots_once": grub.can_boot_once(),
        "installed_kernels": grub.installed_kernels(),
        "mitigations": read_mitigations(),
        "virtualization": read_virtualization(),
        # A container has a boot id of its own, but not a boot time.
        "booted_at": system.find(r"btime (\d+)", "/proc/stat"),
        "tcpreplay": next(iter(re.findall(r"tcpreplay version: (\S+)", tcpreplay)), None),
    }


def read_mitigations() -> dict[str, str]:
    """What the kernel reports for each CPU vulnerability. Kernels from before 2018 report none."""
    files = sorted(system.path("/sys/devices/system/cpu/vulnerabilities").glob("*"))
    return {file.name: system.read(file) or "" for file in files}


def read_virtualization() -> dict[str, Any]:
    flags, vmx_flags = (
        (system.find(rf"{line}\s*:(.*)", "/proc/cpuinfo") or "").split() for line in ("flags", "vmx flags")
    )
    return {
        "hypervisor": system.ask("systemd-detect-virt", "--vm").strip() or None,
        "container": system.ask("systemd-detect-virt", "--container").strip() or None,
        "cpu_flags": [flag for flag in TELLING_FLAGS if flag in flags or flag in vmx_flags],
        "vmx_flags": vmx_flags,
        "clock_source": _text("/sys/devices/system/clocksource/clocksource0/current_clocksource") or None,
    }


def _text(path: str) -> str:
    return system.read(system.path(path)) or ""
