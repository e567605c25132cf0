"""Describe a host for planning and for provenance: stable values only."""

from __future__ import annotations

import fcntl
import os
from typing import Any, Sequence

from .cpu_lists import parse_cpu_list
from .nic import read_abilities, read_nic
from .settings import irq, system
from .settings.cpu import CPUS, IdleStates, possible_count
from .settings.knob import saved_originals
from .trial.limits import controllers, has_own_swappiness

_CAP_SYS_RESOURCE = 24
_KVM_CREATE_VM = 0xAE01
# The kernel's own share of the memory varies a little from boot to boot.
_MEMORY_STEP_MIB = 64
_USUAL_KERNEL_MAX = 8191


def read_host(nic_names: Sequence[str]) -> dict[str, Any]:
    memory_kib = int(system.find(r"MemTotal:\s+(\d+)", "/proc/meminfo") or "")
    return {
        "kernel": system.read(system.path("/proc/sys/kernel/osrelease")),
        "is_container": is_container(),
        "can_load_bpf": _can_lock_any_memory(),
        "kvm": _kvm_works(),
        "cgroup_controllers": controllers(),
        "cgroup_swappiness": has_own_swappiness(),
        "ethtool": system.installed("ethtool"),
        "vendor": system.find(r"vendor_id\s*: (.*)", "/proc/cpuinfo") or "",
        "model": system.find(r"model name\s*: (.*)", "/proc/cpuinfo") or "",
        "memory_mib": round(memory_kib / 1024 / _MEMORY_STEP_MIB) * _MEMORY_STEP_MIB,
        "cpus": [_read_cpu(cpu) for cpu in parse_cpu_list(system.path(CPUS, "online").read_text())],
        "possible_cpus": possible_count(),
        "kernel_max_cpus": int(system.read(system.path(CPUS, "kernel_max")) or _USUAL_KERNEL_MAX) + 1,
        "governors": (system.read(system.path(CPUS, "cpu0/cpufreq/scaling_available_governors")) or "").split(),
        "idle_states": len(IdleStates.switches("cpu0")),
        "nics": [_read_test_nic(name) for name in nic_names],
    }


def is_container() -> bool:
    return bool(system.ask("systemd-detect-virt", "--container"))


def _can_lock_any_memory() -> bool:
    """Suricata raises RLIMIT_MEMLOCK before it loads a filter, and gives up if it may not."""
    capabilities = int(system.find(r"CapEff:\s+(\w+)", "/proc/self/status") or "0", 16)
    hard_limit = system.find(r"Max locked memory\s+\S+\s+(\S+)", "/proc/self/limits")
    return bool(capabilities >> _CAP_SYS_RESOURCE & 1) or hard_limit == "unlimited"


def _kvm_works() -> bool:
    """Some sandboxes and nested guests have the device, and cannot make a machine with it."""
    try:
        with system.path("/dev/kvm").open("r+b", buffering=0) as kvm:
            os.close(fcntl.ioctl(kvm, _KVM_CREATE_VM))
    except OSError:
        return False
    return True


def _read_cpu(cpu: int) -> dict[str, Any]:
    folder = system.path(CPUS, f"cpu{cpu}")
    return {
        "id": cpu,
        "node": next((int(node.name[len("node") :]) for node in folder.glob("node[0-9]*")), 0),
        "package": int(system.read(folder / "topology/physical_package_id") or 0),
        "siblings": parse_cpu_list(system.read(folder / "topology/thread_siblings_list") or str(cpu)),
    }


def _read_test_nic(name: str) -> dict[str, Any]:
    node = system.read(irq.bus_device(name) / "numa_node") or ""
    return {
        **read_nic(name),
        "originals": saved_originals("nic", name),
        "node": int(node) if node.isdigit() else None,
        "abilities": {**read_abilities(name), "irqs": bool(irq.device_irqs(name))},
        "queue_irqs": list(irq.queue_irqs(name).values()),
    }
