"""What a receiver's NICs can do under the kernels of a matrix. A driver gains and changes abilities between series."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...module_utils.kernel.packages import version
from ..errors import InputError
from .boot import Boot, boot_factors, require_reboot, standing_boot
from .hosts import Hosts, Json


def boots_to_survey(kernels: Iterable[str], hosts: Hosts) -> list[Boot]:
    """Those under which the receiver must be described before any cell is fitted. Within a series, that is spared."""
    standing, boots = standing_boot(hosts), []
    for typed in kernels:
        boot = Boot(boot_factors({"kernel": typed}, hosts)["kernel"], standing.arguments)
        if version(boot.kernel)[:2] != version(standing.kernel)[:2] and boot not in boots:
            require_reboot(f"kernel: {typed}", boot, hosts, may_fail=True)
            boots.append(boot)
    return boots


@contextlib.contextmanager
def under_kernel(factors: Mapping[str, Any], hosts: Hosts) -> Iterator[Hosts]:
    """The hosts with the NICs that the cell's kernel shows. A refusal then names that kernel."""
    release = boot_factors(factors, hosts).get("kernel", "")
    if release not in hosts.nics_by_kernel:
        yield hosts
        return
    receiver = {**hosts.facts[hosts.receiver], "nics": list(map(_without_lacking, hosts.nics_by_kernel[release]))}
    try:
        yield replace(hosts, facts={**hosts.facts, hosts.receiver: receiver})
    except InputError as error:
        raise InputError(f"With kernel: {release}: {error}") from error


def _without_lacking(nic: Json) -> Json:
    """The originals were saved under the host's own kernel, which may have more settings."""
    return {**nic, "originals": {name: value for name, value in nic["originals"].items() if name in nic["settings"]}}
