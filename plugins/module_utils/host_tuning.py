"""Apply, compare and restore a host's NICs, IRQs and kernel settings together.

`wanted` is the `host` of a tuning plan:

    nics         for each test interface, options of module `nic`, and `irq_cpus`: the CPU of each queue's IRQ,
                 and `sends`: whether its frames must leave in order, which then holds until a restore
    governor, max_cstate, irqbalance, swappiness      None or absent: as the host was found
    kernel_args  listed as not applied unless booted; role `kernel` sets them

Each NIC also gets what role `test_nic` sets, and keeps its MTU unless it names one.
"""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Callable, Iterator, Mapping

from .errors import HostError
from .guard import refuse_unsafe
from .host_info import is_container
from .nic import restore_nic, wanted_nic
from .settings import system
from .settings.cpu import wanted_kernel
from .settings.ethtool import Coalescing
from .settings.irq import QueueIrqs, wanted_irqs
from .settings.knob import Changes, Knob, Subject, changed_subjects, state_file
from .settings.qdisc import Qdisc, wanted_qdisc
from .settings.transmit import QueueCpus

TEST_LINK = {"quiet": True, "promiscuous": True, "offloads": False, "pause": False}
_KERNEL_WIDE = ("governor", "max_cstate", "irqbalance", "swappiness")
_BESIDE_NIC: dict[str, Callable[[str], Knob]] = {"irqs": QueueIrqs, "transmit": QueueCpus, "qdisc": Qdisc}


def apply_host(wanted: Mapping[str, Any], check_mode: bool = False) -> dict[str, Any]:
    """Guard, change what differs and read it back. Raise HostError if an essential setting is not in force.

    Return `changed`, `diff`, `not_applied`, and `nic_ring`: the first NIC's ring, which is not the planned one if the
    driver refused or rounded that. `counters_lag` says whether a NIC's counters move only in steps.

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
    rings, counters_lag = [], False
    for subject in _subjects(wanted):
        if check_mode and changes.after:
            subject.overlook_missing()
        changes.add(subject.apply(check_mode))
        rings.append(subject.actual.get("ring.rx"))
        counters_lag |= any(isinstance(knob, Coalescing) and knob.counters_period_s for knob in subject.knobs)
    booted = _booted_args()
    missing = [argument for argument in wanted.get("kernel_args") or [] if argument not in booted]
    if missing:
        changes.not_applied.append(f"kernel arguments {' '.join(missing)}: the host has not booted with them")
    return {**changes.as_result(), "nic_ring": next(filter(None, rings), None), "counters_lag": counters_lag}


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
    """Return every saved original to its place, whichever role or sweep changed it. `not_restored` has the rest."""
    changes = Changes()
    for name in sorted({name for kind in ("nic", *_BESIDE_NIC) for name in changed_subjects(kind)}):
        with _listing_failure(changes, name):
            _restore_interface(name, changes, check_mode)
    with _listing_failure(changes, "host"):
        changes.add(wanted_kernel({}).restore(check_mode))
    changes.not_restored = list(dict.fromkeys(changes.not_restored))
    return changes.as_result()


def _restore_interface(name: str, changes: Changes, check_mode: bool) -> None:
    if not system.path("/sys/class/net", name).exists():
        raise HostError(f"there is no such interface now. To give it up, delete {state_file('*', name)}.")
    refuse_unsafe(name)
    # IRQs come before the NIC, because they vanish if the link goes down; then those of the queues that come back.
    for kind in (*_BESIDE_NIC, "nic", *_BESIDE_NIC):
        if state_file(kind, name).exists():
            with _listing_failure(changes, name):
                changes.add(_restore_part(kind, name, check_mode))


def _restore_part(kind: str, name: str, check_mode: bool) -> Changes:
    if kind == "nic":
        return restore_nic(name, check_mode)
    subject = Subject(kind, name, [_BESIDE_NIC[kind](name)])
    changes = subject.restore(check_mode)
    # Until the NIC has its own queues again, some of their settings are missing only for now.
    if not check_mode and not state_file("nic", name).exists():
        subject.forget_missing()
    return changes


@contextmanager
def _listing_failure(changes: Changes, name: str) -> Iterator[None]:
    try:
        yield
    except (HostError, OSError) as error:
        changes.not_restored.append(f"{name}: {error}")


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
        if nic.get("sends") or state_file("qdisc", nic["name"]).exists():
            yield wanted_qdisc(nic["name"])
    if not kernel_first and changed_subjects("kernel"):
        yield wanted_kernel({})


def _kernel_wide(wanted: Mapping[str, Any]) -> list[str]:
    pins = ["IRQ affinity"] if any(nic.get("irq_cpus") for nic in wanted["nics"]) else []
    return pins + [option for option in _KERNEL_WIDE if wanted.get(option) is not None]


def _booted_args() -> list[str]:
    return system.path("/proc/cmdline").read_text().split()
