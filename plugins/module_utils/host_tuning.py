"""Apply, compare and restore a host's NICs, IRQs and kernel settings together.

`wanted` is the `host` of a tuning plan:

    nics         for each test interface, options of module `nic`, and `irq_cpus`: the CPU of each queue's IRQ
    governor, max_cstate, irqbalance, swappiness      None or absent: as the host was found
    kernel_args  listed as not applied unless booted; role `kernel` sets them

Each NIC also gets what role `test_nic` sets, and keeps its MTU unless it names one.
"""

from __future__ import annotations

from typing import Any, Iterator, Mapping

from .errors import HostError
from .guard import refuse_unsafe
from .host_info import is_container
from .nic import restored_nic, wanted_nic
from .settings import system
from .settings.cpu import wanted_kernel
from .settings.irq import wanted_irqs
from .settings.knob import Changes, Subject, changed_subjects
from .settings.transmit import wanted_transmit

TEST_LINK = {"quiet": True, "promiscuous": True, "offloads": False, "pause": False}
_KERNEL_WIDE = ("governor", "max_cstate", "irqbalance", "swappiness")


def apply_host(wanted: Mapping[str, Any], check_mode: bool = False) -> dict[str, Any]:
    """Guard, change what differs and read it back. Raise HostError if an essential setting is not in force.

    Return `changed`, `diff`, `not_applied`, and `nic_ring`: the first NIC's ring, which is not the planned one if the
    driver refused or rounded that.

    Call it with no XDP program attached, since drivers refuse new queue counts then, and again once the engine has
    attached one, since that can move IRQs and rewrite the indirection table.
    """
    for nic in wanted["nics"]:
        refuse_unsafe(nic["name"])
    asked = _kernel_wide(wanted)
    if asked and is_container():
        raise HostError(
            f"This host is a container, so {', '.join(asked)} would change the machine that runs it. "
            "Use the Vagrant lab or real hardware."
        )
    changes = Changes()
    rings = []
    for subject in _subjects(wanted):
        if check_mode and changes.after:
            subject.overlook_missing()
        changes.add(subject.apply(check_mode))
        rings.append(subject.actual.get("ring.rx"))
    booted = _booted_args()
    missing = [argument for argument in wanted.get("kernel_args") or [] if argument not in booted]
    if missing:
        changes.not_applied.append(f"kernel arguments {' '.join(missing)}: the host has not booted with them")
    return {**changes.as_result(), "nic_ring": next(filter(None, rings), None)}


def compare(wanted: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return {setting, wanted, actual} for each setting, except optional ones that the host cannot take."""
    rows = [row for subject in _subjects(wanted) for row in subject.compare()]
    if not system.installed("ethtool"):
        rows.append({"setting": "host ethtool", "wanted": "installed", "actual": "missing"})
    return rows


def drift(wanted: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return {setting, wanted, actual} for each setting that is not as wanted. Changes nothing."""
    return [row for row in compare(wanted) if row["wanted"] != row["actual"]]


def restore_host(check_mode: bool = False) -> dict[str, Any]:
    """Return every saved original to its place, whichever role or sweep changed it."""
    changes = Changes()
    names = []
    for name in sorted({*changed_subjects("nic"), *changed_subjects("irqs"), *changed_subjects("transmit")}):
        if system.path("/sys/class/net", name).exists():
            refuse_unsafe(name)
            names.append(name)
        else:
            changes.not_applied.append(f"{name}: there is no such interface any more")
    for name in names:
        changes.add(wanted_transmit(name, []).apply(check_mode))
        # IRQs first, because they vanish if the link goes down; then those of the queues that come back.
        changes.add(wanted_irqs(name, []).apply(check_mode))
        changes.add(restored_nic(name).apply(check_mode))
        irqs = wanted_irqs(name, [])
        changes.add(irqs.apply(check_mode))
        if not check_mode:
            irqs.forget()
    changes.add(wanted_kernel({}).apply(check_mode))
    return changes.as_result()


def _subjects(wanted: Mapping[str, Any]) -> Iterator[Subject]:
    """Read each subject only when its turn comes: a NIC's queues decide which IRQs there are."""
    # irqbalance stops before IRQs are pinned, and starts only after they are put back.
    kernel_first = bool(_kernel_wide(wanted))
    if kernel_first:
        yield wanted_kernel(wanted)
    for nic in wanted["nics"]:
        optional = ["offloads", "pause", *(nic.get("optional") or [])]
        yield wanted_nic({**nic, **TEST_LINK, "optional": optional, "keep": [] if "mtu" in nic else ["mtu"]})
        yield wanted_irqs(nic["name"], nic.get("irq_cpus") or [])
    if not kernel_first and changed_subjects("kernel"):
        yield wanted_kernel({})


def _kernel_wide(wanted: Mapping[str, Any]) -> list[str]:
    pins = ["IRQ affinity"] if any(nic.get("irq_cpus") for nic in wanted["nics"]) else []
    return pins + [option for option in _KERNEL_WIDE if wanted.get(option) is not None]


def _booted_args() -> list[str]:
    return system.path("/proc/cmdline").read_text().split()
