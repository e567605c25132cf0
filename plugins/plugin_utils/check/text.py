"""A host's survey and verdicts, in words for someone who has read neither the studies nor the manual."""

from __future__ import annotations

import textwrap

from ....analysis.suribench.text import counted
from ..design.hosts import VIRTUAL_DRIVERS, Json
from ..tuning.nics import queue_limit
from ..tuning.profiles import Tuning
from .verdicts import SetupVerdict, TuningVerdict, may_hide_rss

_WIDTH = 116
_NAME_WIDTH = 14
_SETUPS = {
    "bare": "Suricata runs directly on the host.",
    "docker": "It runs in a container that shares the host's network.",
    "docker_macvtap": "It runs in a container, and listens on a virtual interface (macvtap) on top of the NIC.",
    "vm": "It runs in a virtual machine.",
}


def of_sender(name: str, survey: Json) -> list[str]:
    return _hardware(name, "sends the traffic", survey)


def of_receiver(name: str, survey: Json, tunings: list[TuningVerdict], setups: list[SetupVerdict]) -> list[str]:
    lines = _hardware(name, "runs Suricata", survey)
    if survey["stranger"]:
        lines += _wrapped(f"No sweep can start yet. {survey['stranger']}")
    first = survey["host"]["nics"][0]
    lines += ["", f"  Tunings of the NIC, the CPUs and Suricata, on {first['name']} (in a matrix, `tuning: NAME`):"]
    usable = [setup.name for setup in setups if not setup.refusal]
    for tuning in tunings:
        if tuning.is_unsure:
            lines += _entry("?", tuning.name, _purpose(tuning.tuning), _doubt(first))
        elif tuning.refusal:
            lines += _entry("NO", tuning.name, _purpose(tuning.tuning), tuning.refusal)
        else:
            lines += _entry("yes", tuning.name, _purpose(tuning.tuning), *_tuning_notes(tuning, usable))
    lines += ["", "  Setups, the places where Suricata can run (in a matrix, `setup: NAME`):"]
    for setup in setups:
        lines += _entry(
            "NO" if setup.refusal else "yes", setup.name, _SETUPS[setup.name], setup.refusal, *_setup_notes(setup)
        )
    closing = (
        "A yes means that a sweep accepts it on this hardware, and installs what it needs. Nothing was tried: should "
        "the driver or your release of Suricata refuse a setting, the sweep says so before it sends traffic."
    )
    return [*lines, "", *_wrapped(closing), ""]


def _hardware(name: str, job: str, survey: Json) -> list[str]:
    host = survey["host"]
    nodes = len({cpu["node"] for cpu in host["cpus"]})
    parts = [
        counted(len(host["cpus"]), "CPU")
        + (f" ({host['model']})" if host["model"] else "")
        + (f" on {nodes} NUMA nodes" if nodes > 1 else ""),
        f"{host['memory_mib'] / 1024:.1f} GiB",
        host["os"],
        f"Linux {host['kernel']}",
        "a container" if host["is_container"] else "a virtual machine" if host["virtualization"]["hypervisor"] else "",
    ]
    lines = ["", f"{name}, which {job}", *_wrapped(", ".join(filter(None, parts)))]
    for nic in host["nics"]:
        lines += _wrapped(_nic(nic))
    if not survey["provisioned"]:
        lines += _wrapped(
            "It is not provisioned yet. A sweep does that by itself, and so does playbooks/provision.yml."
        )
    return lines


def _nic(nic: Json) -> str:
    if may_hide_rss(nic):
        rss = "does not say, while it is down, how it can spread flows over queues (RSS)"
    elif queue_limit(nic) > 1:
        rss = f"can spread flows over {queue_limit(nic)} queues (RSS)"
    else:
        rss = "cannot spread flows over queues (RSS)"
    if not nic["settings"]["up"]:
        link = "It is down, so its cable is unchecked; provisioning brings it up"
    elif not nic["carrier"]:
        link = "It has NO LINK: check the cable, unless its other end is still down"
    elif nic["speed"] and nic["driver"] not in VIRTUAL_DRIVERS:
        link = f"Its link has {nic['speed']:,} Mbit/s"
    else:
        link = "Its link is up"
    return f"{nic['name']} (driver {nic['driver']}) {rss}. {link}."


def _doubt(nic: Json) -> str:
    return f"It needs RSS. Run `ip link set {nic['name']} up` on the host, and check again."


def _purpose(tuning: Tuning | None) -> str:
    """From the fields, so that it also fits a tuning of the user's own."""
    if tuning is None:
        return "This tuning is faulty."
    parts = {
        "Workers and the NIC's interrupts get CPUs of their own.": tuning.layout == "irq_core",
        "Each worker gets a CPU and a NIC queue of its own.": tuning.layout == "irq_per_worker",
        "The kernel deals flows out to the workers.": tuning.cpu_redirect,
        "Long flows go uninspected.": tuning.config.get("stream.bypass") and tuning.xdp == "none",
        "Long flows go uninspected, and the kernel drops them (XDP) before Suricata sees them.": tuning.xdp != "none",
        "Queues, interrupts and CPUs stay as they are.": tuning == Tuning(),
    }
    return " ".join(sentence for sentence, applies in parts.items() if applies) or "This is a tuning of your own."


def _tuning_notes(verdict: TuningVerdict, usable_setups: list[str]) -> list[str]:
    if not (plan := verdict.plan):
        return []
    notes = []
    if plan.engine.workers:
        workers, queues = plan.factors["capture_threads"], plan.factors["rss_queues"]
        notes.append(f"Here that makes {counted(workers, 'worker')} and {counted(queues, 'queue')}.")
    if verdict.setups != usable_setups:
        notes.append(f"Its only setups: {', '.join(verdict.setups)}.")
    if plan.engine.xdp != "none" or plan.engine.ebpf_filter or plan.engine.ebpf_lb:
        notes.append("It needs Suricata 4.1 or later, built with eBPF.")
    if verdict.reboots:
        notes.append("It reboots the host.")
    lines = [" ".join(notes)] if notes else []
    isolation = "CPU isolation: it takes `allow_reboot: true`, GRUB, and no isolcpus or nohz_full of your own"
    lacking = [*plan.not_applied, isolation] if verdict.forgoes_isolation else plan.not_applied
    lines += [f"It runs without the optional {setting}." for setting in lacking]
    if verdict.refusal_of_more:
        lines.append("Not with nics: {}. {}".format(*verdict.refusal_of_more))
    return lines


def _setup_notes(verdict: SetupVerdict) -> list[str]:
    if not verdict.guest or verdict.guest["accelerator"] == "kvm":
        return []
    return [
        "KVM does not work here, so the machine is emulated: packet counts hold, but rates and CPU figures do not. "
        "Turn on VT-x or AMD-V in the firmware, or nested virtualization if this host is itself a guest."
    ]


def _entry(verdict: str, name: str, purpose: str, *details: str) -> list[str]:
    head = f"    {verdict:3}  {name:{_NAME_WIDTH}}  "
    indent = " " * len(head)
    below = [line for text in details for line in _wrapped(text, f"{indent}- ", f"{indent}  ")]
    return [*_wrapped(purpose, head, indent), *below]


def _wrapped(text: str, first: str = "  ", later: str = "  ") -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False, break_long_words=False
    )
