"""Where a cell's engine runs, and within what limits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ansible.module_utils.common.text.formatters import human_to_bytes

from ...module_utils.cpu_lists import format_cpu_list, parse_cpu_list
from ...module_utils.order import GuestOrder, Placement
from ...module_utils.trial import macvtap
from ..errors import InputError
from ..generators import generator_of
from ..matrix import values
from ..tuning.plan import TuningPlan
from .hosts import Json


class Setup(NamedTuple):
    # Role RUNTIME_runtime makes the container or the guest.
    runtime: str | None = None
    macvtap: bool = False
    own_kernel: bool = False


SETUPS = {
    "bare": Setup(),
    "docker": Setup("docker"),
    "docker_macvtap": Setup("docker", macvtap=True),
    "vm": Setup("libvirt", macvtap=True, own_kernel=True),
}
# The same as in the 2016 study.
GUEST_MIB = 2048
SMALLEST_MIB = {False: 8, True: 192}
# What the receiver keeps for itself and for QEMU beside a guest.
SPARE_MIB = 384


def usable_cpus(factors: Mapping[str, Any], host: Json) -> list[int]:
    online = [cpu["id"] for cpu in host["cpus"]]
    cpus = parse_cpu_list(factors["cpus"]) if factors["cpus"] else online
    if not set(cpus) <= set(online):
        raise InputError(
            f"cpus: {factors['cpus']} names a CPU that the receiver lacks: it has {format_cpu_list(online)}. "
            "The factor lists CPUs by number; four of them are 0-3."
        )
    return cpus


def place(factors: Mapping[str, Any], host: Json, tuning: TuningPlan, image: str) -> tuple[Json, Placement]:
    """The factors that the setup fills in, and its part of the order. `host` has the cell's NICs only."""
    setup, cpus = SETUPS[factors["setup"]], usable_cpus(factors, host)
    interfaces = [nic["name"] for nic in host["nics"]] if generator_of(factors).uses_cable else []
    memory_mib = human_to_bytes(factors["memory"].upper()) >> 20 if factors["memory"] else None
    guest = None
    if setup.own_kernel:
        memory_mib = memory_mib or min(GUEST_MIB, host["memory_mib"] // 2)
        guest = GuestOrder(
            accelerator="kvm" if host["kvm"] else "emulation",
            memory_mib=memory_mib,
            cpus=cpus,
            mtu=max(nic["mtu"] for nic in host["nics"]),
            kernel_args=(factors["kernel_args"] or "").split(),
        )
    _require_limits(factors, host, memory_mib)
    _require_tuning(factors, tuning, cpus)
    return {"memory": values.memory(f"{memory_mib}m")} if guest else {}, Placement(
        runtime=setup.runtime,
        image=image if setup.runtime else None,
        interfaces=interfaces,
        macvtaps=[macvtap.NAME.format(number) for number in range(len(interfaces))] if setup.macvtap else [],
        memory_mib=memory_mib,
        cpus=cpus if factors["cpus"] else None,
        guest=guest,
    )


def _require_limits(factors: Mapping[str, Any], host: Json, memory_mib: int | None) -> None:
    setup, name = SETUPS[factors["setup"]], factors["setup"]
    if factors["swappiness"] is not None and host["is_container"]:
        raise InputError(
            "The receiver is a container, so swappiness would change the machine that runs it. "
            "Remove the factor, or use the Vagrant lab or real hardware."
        )
    if factors["swappiness"] is not None and host["cgroup_swappiness"]:
        raise InputError(
            "The receiver has cgroups of version 1, which override the sysctl swappiness. "
            "Remove the factor, or boot it with systemd.unified_cgroup_hierarchy=1."
        )
    needed = {"memory": memory_mib and not setup.own_kernel, "cpuset": factors["cpus"] and setup.runtime == "docker"}
    for controller, factor in (("memory", "memory"), ("cpuset", "cpus")):
        if needed[controller] and controller not in host["cgroup_controllers"]:
            raise InputError(
                f"The receiver cannot enforce {factor}: {factors[factor]} for setup {name}, since it has no "
                f"{controller} cgroup controller. Remove the factor, or use the Vagrant lab or real hardware."
            )
    most, least = host["memory_mib"] - SPARE_MIB * setup.own_kernel, SMALLEST_MIB[setup.own_kernel]
    if memory_mib and not least <= memory_mib <= most:
        raise InputError(f"On this receiver, setup {name} takes a memory from {least}m to {most}m, not {memory_mib}m.")


def _require_tuning(factors: Mapping[str, Any], tuning: TuningPlan, cpus: list[int]) -> None:
    setup, engine, offline = SETUPS[factors["setup"]], tuning.engine, not generator_of(factors).uses_cable
    on_the_nic = engine.xdp != "none" or engine.ebpf_filter or tuning.factors["cluster_type"] != "cluster_flow"
    if (on_the_nic and (setup.macvtap or offline)) or (engine.workers and (setup.own_kernel or offline)):
        where = f"generator {factors['generator']}" if offline else f"setup {factors['setup']}"
        raise InputError(
            f"With {where}, Suricata does not listen on the receiver's NIC itself, so the XDP, eBPF, cluster_type or "
            f"pinning of this cell (tuning: {factors['tuning']}) cannot work. Set tuning: none, or exclude the cell."
        )
    if generator_of(factors).ends["two_way"] and (engine.xdp != "none" or engine.ebpf_filter):
        raise InputError(
            f"The XDP or eBPF filter of this cell (tuning: {factors['tuning']}) would cut the generator's own "
            "connections off, or hide the server's answers. Set xdp: none and no socket filter, or exclude the cell."
        )
    pinned = {*engine.management, *engine.autofp_workers}.union(*engine.workers.values())
    if not pinned <= set(cpus):
        raise InputError(
            f"tuning: {factors['tuning']} pins threads to the CPUs {format_cpu_list(pinned)}, "
            f"which cpus: {factors['cpus']} does not allow. Remove one of the two."
        )
