"""Read a host as a sweep would after provisioning it, without provisioning it."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Iterator, Sequence

from . import boot_tuning
from .errors import HostError
from .guard import refuse_unsafe
from .host_info import read_host
from .identity import read_identity
from .network_managers import refuse_managed
from .settings import ethtool, ethtool_stand_in, irq, system
from .settings.knob import changed_subjects
from .suricata.process import refuse_strangers
from .trial.processes import registered

QUERIES = ("-k", "-a", "-l", "-g", "-c", "-x", *(f"-n rx-flow-hash {kind}" for kind in ethtool.FLOW_TYPES))


def survey(nic_names: Sequence[str], with_raw: bool = False) -> dict[str, Any]:
    """`host` is what module host_info returns. `raw` has each NIC's own words, for when we misread them."""
    unusable = list(_unusable(nic_names))
    with _ethtool_or_stand_in():
        host = {**read_host(nic_names), **read_identity()}
        raw = {name: _raw(name) for name in nic_names if with_raw}
    return {
        "host": host,
        "raw": raw,
        "unusable": unusable,
        "interfaces": sorted(link.name for link in system.path("/sys/class/net").iterdir()),
        "has_ethtool": system.installed("ethtool"),
        "provisioned": boot_tuning.is_present() or bool(changed_subjects("nic")),
    }


def stranger() -> str:
    """Why no sweep could start beside a Suricata that is running, if one is."""
    # An interrupted sweep may have left an engine, which the next one ends.
    if not any(process.is_alive() for process in registered("*")):
        try:
            refuse_strangers()
        except HostError as error:
            return str(error)
    return ""


def _unusable(nic_names: Sequence[str]) -> Iterator[str]:
    """An interface that provisioning would refuse can still be read, if it exists."""
    for name in nic_names:
        try:
            refuse_unsafe(name)
            refuse_managed(name)
        except HostError as error:
            if not system.path("/sys/class/net", name).is_dir():
                raise
            yield str(error)


@contextmanager
def _ethtool_or_stand_in() -> Iterator[None]:
    """Let ethtool seem installed."""
    run, installed = system.run, system.installed

    def run_or_answer(*command: str | int) -> str:
        program, *words = map(str, command)
        return ethtool_stand_in.answer(*words) if program == "ethtool" else run(*command)

    if not installed("ethtool"):
        system.run, system.installed = run_or_answer, lambda program: program == "ethtool" or installed(program)
    try:
        yield
    finally:
        system.run, system.installed = run, installed


def _raw(name: str) -> dict[str, Any]:
    answers = {query: system.ask("ethtool", query[:2], name, *query.split()[1:]) for query in QUERIES}
    return {
        "ethtool": {query: text.splitlines() for query, text in answers.items()},
        "irq_handlers": {
            str(number): system.read(system.path("/sys/kernel/irq", number, "actions")) or ""
            for number in irq.device_irqs(name)
        },
        "receive_queues": len(list(system.path("/sys/class/net", name, "queues").glob("rx-*"))),
    }
