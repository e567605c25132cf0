"""Surveys as a file for a bug report, with nothing in it that tells whose hosts they are.

Text stays only where a rule below lets it, so a field that the survey gains later is withheld until it has a rule.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ....analysis.suribench import __version__
from ...module_utils.kernel.grub import MARKER
from ...module_utils.kernel.overriding import MITIGATIONS
from ...module_utils.nic import is_symmetric
from ..design.hosts import Json

FORMAT = 1
WITHHELD = "withheld"
_PCI_STAND_IN = "0000:03:00.0"
# The makers, the kernel and the distribution choose these, and give every such machine the same.
_PUBLIC = (
    *("vendor", "model", "os", "governors", "cgroup_controllers", "mitigations", "virtualization", "tcpreplay"),
    *("driver", "firmware"),
)
# Whoever builds a kernel can put any other word into its release.
_RELEASE_WORDS = "amd|arm|aws|azure|bpo|cloud|deb|el|gcp|generic|kvm|lowlatency|oem|pve|rc|rt|unsigned"
# These bear on a measurement, and take only numbers and the kernel's keywords.
_ARGUMENTS = {
    *MITIGATIONS,
    *("mitigations", "nopti", "nospectre_v1", "nospectre_v2", "nosmt", "maxcpus", "nr_cpus", "possible_cpus"),
    *("isolcpus", "nohz_full", "rcu_nocbs", "irqaffinity", "idle", "intel_idle.max_cstate", "processor.max_cstate"),
    *("intel_pstate", "amd_pstate", "iommu", "intel_iommu", "amd_iommu", "numa", "numa_balancing", "audit"),
    *("hugepages", "hugepagesz", "transparent_hugepage", "systemd.unified_cgroup_hierarchy", MARKER.rstrip("=")),
}
_PCI_ADDRESS = re.compile(r"[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")
_RSS_KEY = re.compile(r"(?:[0-9a-f]{2}:){5,}[0-9a-f]{2}")
_LONG_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{12,}", re.IGNORECASE)


def bug_report(surveys: Mapping[str, Json], receivers: Collection[str]) -> Json:
    hosts = [{"side": "receiver" if name in receivers else "sender", **_anonymous(surveys[name])} for name in surveys]
    return {"format": FORMAT, "suribench": __version__, "hosts": hosts}


def _anonymous(survey: Json) -> Json:
    tested = [nic["name"] for nic in survey["host"]["nics"]]
    aliases = {name: _alias(name, number) for number, name in enumerate(dict.fromkeys(tested + survey["interfaces"]))}
    rules: dict[str, Callable[[str], str]] = {
        **dict.fromkeys(_PUBLIC, str),
        **dict.fromkeys(("kernel", "installed_kernels"), _release),
        **dict.fromkeys(("settings", "originals"), _without_ids),
        "kernel_args": _argument,
        "name": lambda name: aliases.get(name, WITHHELD),
        "bus": lambda bus: _PCI_STAND_IN if _PCI_ADDRESS.fullmatch(bus) else WITHHELD,
        "ethtool": lambda line: _without_ids(_renamed(line, aliases, after="for ")),
        "irq_handlers": lambda handler: _without_ids(_renamed(handler, aliases)),
    }
    return {
        "provisioned": survey["provisioned"],
        "has_ethtool": survey["has_ethtool"],
        "host": _filtered(survey["host"], rules),
        "raw": {aliases[name]: _filtered(raw, rules) for name, raw in survey["raw"].items()},
    }


def _filtered(value: Any, rules: Mapping[str, Callable[[str], str]], rule: Callable[[str], str] | None = None) -> Any:
    """Pass each text through the rule of the outermost key that has one."""
    if isinstance(value, dict):
        return {key: _filtered(item, rules, rule or rules.get(key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_filtered(item, rules, rule) for item in value]
    if isinstance(value, str) and value:
        return rule(value) if rule else WITHHELD
    return value


def _alias(name: str, number: int) -> str:
    """No shorter than the name, since drivers and Suricata cut long names off."""
    return f"n{number}".ljust(len(name), "x")


def _renamed(text: str, aliases: Mapping[str, str], after: str = "") -> str:
    names = "|".join(map(re.escape, sorted(aliases, key=len, reverse=True)))
    return re.sub(rf"(?<={after})(?<![^\W_])(?:{names})(?![^\W_])", lambda found: aliases[found[0]], text)


def _without_ids(text: str) -> str:
    text = _PCI_ADDRESS.sub(_PCI_STAND_IN, _RSS_KEY.sub(lambda found: _key(found[0]), text))
    return _LONG_ID.sub(lambda found: "x" * len(found[0]), text)


def _key(key: str) -> str:
    """A driver's key is a secret of the host. Only its length matters, and whether it is symmetric."""
    if set(key) == set("0:"):
        return key
    length = key.count(":") + 1
    return ":".join(("6d", "5a")[at % 2] if is_symmetric(key) else f"{at % 256:02x}" for at in range(length))


def _release(release: str) -> str:
    return re.sub(r"[^\W\d_]+", lambda word: word[0] if re.fullmatch(_RELEASE_WORDS, word[0]) else "x", release)


def _argument(word: str) -> str:
    """Each word keeps its place, since the marker counts those that follow it."""
    return word if word.partition("=")[0] in _ARGUMENTS else WITHHELD
