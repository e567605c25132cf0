"""Which of a tuning's kernel arguments a host is to boot with."""

from collections.abc import Mapping
from typing import Any

from ...module_utils.cpu_lists import parse_cpu_list
from ...module_utils.kernel.grub import ISOLATING, ours_and_theirs
from .plan import TuningPlan


def booted_arguments(host: Mapping[str, Any]) -> list[str]:
    """The arguments that suribench put on the running kernel's command line."""
    return ours_and_theirs(" ".join(host["kernel_args"]))[0]


def boot_arguments(plan: TuningPlan, host: Mapping[str, Any], allow_reboot: bool) -> list[str]:
    """A tuning's own arguments are essential. Isolation is optional: it is left out where it cannot be booted."""
    ours, theirs = ours_and_theirs(" ".join(host["kernel_args"]))
    essential = [word for entry in plan.kernel_args if entry not in plan.isolation for word in entry.split()]
    if not plan.isolation:
        return essential
    # Provisioning isolates CPUs for all test interfaces, and that serves a sweep on one of them.
    names = [word.partition("=")[0] for word in plan.isolation]
    in_force = [word for word in ours if word.partition("=")[0] in names]
    if not allow_reboot and len(in_force) == len(names) and _cpus(plan.isolation[0]) <= _cpus(in_force[0]):
        return [*in_force, *essential]
    can_boot = allow_reboot and host["grub"] and not any(word.startswith(ISOLATING) for word in theirs)
    return [*plan.isolation, *essential] if can_boot else essential


def _cpus(argument: str) -> set[int]:
    return set(parse_cpu_list(argument.partition("=")[2]))
