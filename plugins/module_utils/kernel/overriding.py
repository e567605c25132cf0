"""Which kernel arguments give way to others.

Coming last is not enough: the kernel keeps the first isolcpus or hugepages, and nothing undoes nopti or audit=0.
"""

from __future__ import annotations

import re
from typing import Iterable

# Among our arguments, this lists the subjects on which the host's own are left out. The kernel ignores it.
REPLACES = "suribench.replaces="
# Arguments with these names add to earlier ones instead of replacing them.
ACCUMULATING = {
    *("acpi_osi", "console", "dyndbg", "memmap", "pci", "video"),
    *("cgroup_disable", "modprobe.blacklist", "systemd.mask", "systemd.wants"),
}
# The switches that mitigations= sets together.
MITIGATIONS = {
    *("gather_data_sampling", "indirect_target_selection", "kpti", "l1tf", "mds", "mmio_stale_data", "pti"),
    *("reg_file_data_sampling", "retbleed", "spec_rstack_overflow", "spec_store_bypass_disable", "spectre_bhi"),
    *("spectre_v1", "spectre_v2", "spectre_v2_user", "srbds", "ssbd", "tsa", "tsx_async_abort", "vmscape"),
}


def subject(argument: str) -> str:
    """What an argument is about: nopti and pti=on are both about pti. The kernel reads - in a name as _."""
    return re.sub(r"^no_?", "", argument.strip("\"'").partition("=")[0].replace("-", "_"))


def overridden(earlier: Iterable[str], later: Iterable[str]) -> list[str]:
    subjects = set(map(subject, later)) - ACCUMULATING
    if "mitigations" in subjects:
        subjects |= MITIGATIONS
    return [argument for argument in earlier if subject(argument) in subjects]


def replacing(theirs: Iterable[str]) -> list[str]:
    """The marker argument that lists which of the host's own arguments are left out, if any are."""
    subjects = ",".join(sorted(set(map(subject, theirs))))
    return [REPLACES + subjects] if subjects else []


def kept(theirs: Iterable[str], ours: Iterable[str]) -> list[str]:
    """The host's own arguments that stay beside ours."""
    replaced = [name for word in ours if word.startswith(REPLACES) for name in word[len(REPLACES) :].split(",")]
    return [argument for argument in theirs if subject(argument) not in replaced]
