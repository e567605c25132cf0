"""The kernel and the arguments that a cell needs its receiver to have booted."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...module_utils.errors import HostError
from ...module_utils.kernel import grub
from ...module_utils.kernel.overriding import MITIGATIONS, kept, overridden, replacing, subject
from ..errors import InputError
from ..tuning.boot import boot_arguments, booted_arguments
from ..tuning.plan import TuningPlan
from .hosts import Hosts, Json


class Boot(NamedTuple):
    kernel: str
    # The kernel arguments that suribench adds.
    arguments: tuple[str, ...]


def standing_boot(hosts: Hosts) -> Boot:
    receiver = hosts.facts[hosts.receiver]
    return Boot(receiver["kernel"], tuple(booted_arguments(receiver)))


def boot_factors(factors: Mapping[str, Any], hosts: Hosts) -> dict[str, str]:
    """The kernel by its full release, so that two spellings are one cell."""
    return {"kernel": _release(factors["kernel"], hosts.facts[hosts.receiver])} if factors["kernel"] else {}


def plan_boot(factors: Mapping[str, Any], tuning: TuningPlan, hosts: Hosts) -> Boot:
    receiver, standing = hosts.facts[hosts.receiver], standing_boot(hosts)
    theirs = grub.ours_and_theirs(" ".join(receiver["kernel_args"]))[1]
    provided = [*" ".join(hosts.kernel_arguments).split(), *boot_arguments(tuning, receiver, hosts.allow_reboot)]
    if not standing.arguments and grub.in_force(provided, theirs):
        provided = []
    cell = _cell_arguments(factors["kernel_args"] or "")
    ours = _combine(theirs, provided, cell)
    _refuse_defeated(cell, [*kept(theirs, ours), *ours])
    if tuning.engine.workers and ours != provided:
        _refuse_fewer_cpus(cell, factors["tuning"], receiver)
    boot = Boot(boot_factors(factors, hosts).get("kernel", standing.kernel), tuple(ours))

    if boot.kernel != standing.kernel:
        require_reboot(f"kernel: {factors['kernel']}", boot, hosts, may_fail=True)
    elif boot != standing and ours != provided:
        require_reboot(f"kernel_args: {factors['kernel_args']}", boot, hosts, may_fail=True)
    elif factors["reset"] == "reboot":
        require_reboot("reset: reboot", boot, hosts, may_fail=False)
    elif boot != standing and not hosts.allow_reboot:
        raise InputError(
            f"tuning: {factors['tuning']} needs a boot with the added kernel arguments [{' '.join(ours)}], and the "
            f"receiver has [{' '.join(standing.arguments)}]. Set allow_reboot: true, or provision it with that tuning."
        )
    return boot


def _release(typed: str, receiver: Json) -> str:
    known = sorted({receiver["kernel"], *receiver["installed_kernels"]})
    # 6.1 does not name 6.12.
    named = [typed] if typed in known else [name for name in known if re.match(rf"{re.escape(typed)}(?!\d)", name)]
    if len(named) > 1:
        raise InputError(f"kernel: {typed} could be {' or '.join(named)}. Write more of the release.")
    if not named:
        remedy = "A container cannot change it." if receiver["is_container"] else "Name one, or install it there."
        raise InputError(f"kernel: {typed} is not installed on the receiver, which has {', '.join(known)}. {remedy}")
    return named[0]


def _cell_arguments(text: str) -> list[str]:
    try:
        arguments = grub.split_arguments([text])
    except HostError as error:
        raise InputError(str(error)) from error
    for argument in arguments:
        # The kernel would boot all the same, with its mitigations on.
        if subject(argument) == "mitigations" and not re.fullmatch(
            r"mitigations=(off|auto(,nosmt)?(,no_\w+)*)", argument
        ):
            raise InputError(f"The kernel does not know {argument}. Write mitigations=off, =auto or =auto,nosmt.")
        if argument.startswith("suribench."):
            raise InputError(f"kernel_args has {argument}, which suribench adds itself. Remove it.")
    return arguments


def _combine(theirs: list[str], provided: list[str], cell: list[str]) -> list[str]:
    """The cell's arguments take the place of any on the same subject, the host's own or ours."""
    booted = [*theirs, *provided]
    if set(overridden(booted, cell)) <= set(cell) <= set(booted):
        return provided
    giving_way = overridden(provided, cell)
    return [*(word for word in provided if word not in giving_way), *replacing(overridden(theirs, cell)), *cell]


def _refuse_defeated(cell: list[str], command_line: list[str]) -> None:
    """Before Linux 6.17, mitigations=off wins over a single mitigation wherever it stands."""
    single = [word for word in cell if subject(word) in MITIGATIONS and not re.search(r"^no|=(off|0)$", word)]
    if single and grub.in_force(["mitigations=off"], command_line):
        raise InputError(
            f"kernel_args: {single[0]} would have no effect, since the receiver would boot with mitigations=off. "
            "Give that cell mitigations=auto, and switch off the mitigations that it should not have."
        )


def _refuse_fewer_cpus(cell: list[str], profile: str, receiver: Json) -> None:
    hyperthreads = any(len(cpu["siblings"]) > 1 for cpu in receiver["cpus"])
    for word in cell:
        if subject(word) in ("maxcpus", "nr_cpus", "smp") or (hyperthreads and "nosmt" in word):
            raise InputError(
                f"kernel_args: {word} takes away CPUs that tuning: {profile} pins threads to. "
                "Put it in receiver_kernel_arguments, so that the tuning is planned for the CPUs that are left."
            )


def require_reboot(cause: str, boot: Boot, hosts: Hosts, may_fail: bool) -> None:
    receiver = hosts.facts[hosts.receiver]
    if receiver["is_container"]:
        obstacle = "is a container, which has no kernel of its own. Use the Vagrant lab or a real machine"
    elif not receiver["grub"]:
        obstacle = "does not boot through GRUB. Boot it yourself as each cell asks, and sweep without that factor"
    elif not hosts.allow_reboot:
        obstacle = "may not be rebooted. Set allow_reboot: true for it in the inventory"
    elif may_fail and not receiver["grub_boots_once"]:
        obstacle = (
            "has /boot/grub on RAID, LVM, an encrypted disk, Btrfs or ZFS, so GRUB would repeat a boot that fails. "
            "Put /boot on a plain partition, or set kernel_package and receiver_kernel_arguments for a sweep of each"
        )
    elif boot.kernel not in receiver["installed_kernels"]:
        obstacle = f"runs kernel {boot.kernel}, which is no longer installed. Reboot it first"
    else:
        return
    raise InputError(f"{cause} needs a reboot, and {hosts.receiver} {obstacle}.")
