"""The config.KEY factors: which a matrix may set, and whether a build knows them."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from typing import Any

from ...errors import InputError
from ...matrix.factors import CONFIG
from ...matrix.values import SIZE_KEYS
from .tree import Tree, leaves

_LEDGER = "suribench sets it, to count the packets"
MANAGED = {
    "runmode": "use the factor runmode",
    "vars.address-groups.HOME_NET": "use the factor home_net",
    "af-packet.threads": "use the factor capture_threads",
    "threading.detect-thread-ratio": "use the factor worker_threads",
    "af-packet.cluster-type": "use the factor cluster_type",
    "af-packet.xdp-*": "use the factors xdp and tuning",
    "af-packet.ebpf-*": "name the filter in a tuning",
    "af-packet.interface": "set test_interfaces in the inventory",
    "af-packet.copy-*": "it would forward the replay to another interface",
    "host-mode": "another mode lets reject rules send packets into your network",
    "rule-files*": "use the factor rules",
    "default-rule-path": "use the factor rules",
    "classification-file": "put the file beside the rules",
    "reference-config-file": "put the file beside the rules",
    "threshold-file": "put a threshold.config beside the rules",
    **dict.fromkeys(("af-packet.bpf-filter", "bpf-filter"), "put the filter in a base_config of your own"),
    "default-data-dir": "each trial has a new one",
    "*.delayed-detect": "the traffic would come before the rules",
    "default-log-dir": _LEDGER,
    "stats.enabled": _LEDGER,
    "outputs.stats.*": _LEDGER,
    "logging.*": "suribench reads the engine's log",
    "run-as.*": "suribench starts and stops the engine",
}
# The first release that has a setting which a tuning may name.
SINCE = {
    "af-packet.tpacket-v3": (3, 1),
    "af-packet.mmap-locked": (3, 1),
    "af-packet.block-size": (3, 1),
    "stream.bypass": (3, 2),
    "stream.reassembly.segment-prealloc": (4, 0),
    "app-layer.protocols.tls.encryption-handling": (4, 1),
    "af-packet.use-percpu-hash": (5, 0),
}
# The first release that ignores a setting.
UNTIL = {"af-packet.use-mmap": (7,)}
# suribench reads these itself.
NUMBERS = ("af-packet.ring-size", "af-packet.block-timeout")
# Suricata takes any other word here for the default, without a warning.
CHOICES = {"encryption-handling": ("default", "bypass", "full", "track-only")}
# A key line, live or commented out, as in "  #- eve-log:" or "#  memcap: 1gb".
KEY_LINE = re.compile(
    r"(?P<before> *)(?:#+(?P<after> *))?(?:#+ ?)?(?P<dash>- )?(?P<key>[a-zA-Z0-9][\w-]*)"
    r"(?::(?: +(?P<value>[^#]*))?)?(?: *#.*)?"
)
# The user chooses the names in these.
OWN_NAMES = re.compile(r"vars\.(address|port)-groups\.\w+|datasets\.[\w-]+\.(type|memcap|hashsize)")
# Every output, event type and protocol has this switch, whether or not the stock file shows it.
SWITCHABLE = re.compile(r"((?:outputs(?:\.eve-log\.types)?|app-layer\.protocols)\.[\w-]+)\.enabled")
SWITCH = re.compile(r"yes|no|true|false")
SWITCH_VALUES = ("yes", "no", "auto", "detection-only", "0", "1")


def settings_of(factors: Mapping[str, Any]) -> dict[str, Any]:
    """A cell's settings by key. `af-packet.0.KEY` and the like mean the test interface too."""
    keys = {name.removeprefix(CONFIG): value for name, value in factors.items() if name.startswith(CONFIG)}
    return {re.sub(r"^af-packet\..+\.", "af-packet.", key): value for key, value in keys.items() if value is not None}


def refuse_managed(settings: Mapping[str, Any]) -> None:
    for key, value in settings.items():
        if key in NUMBERS and not isinstance(value, int):
            raise InputError(f"{CONFIG}{key} is a plain number, and cannot be '{value}'. Write it without a unit.")
        for pattern, reason in MANAGED.items():
            if fnmatchcase(key, pattern) or pattern.startswith(f"{key}."):
                raise InputError(f"{CONFIG}{key} cannot be set in a matrix or a tuning: {reason}.")


def documented_settings(stock_text: str, *trees: Tree) -> dict[str, Any]:
    """Each setting that the files have, or that the build's own shows in a comment, with an example value."""
    known: dict[str, Any] = {}
    parents: list[tuple[int, str]] = []
    for line in stock_text.splitlines():
        match = KEY_LINE.fullmatch(line.rstrip())
        if not match or not (match["dash"] or ":" in line) or (match["after"] is not None and match["key"].istitle()):
            continue
        indent = len(match["before"]) + len(match["after"] or "") // 2 * 2 + 2 * bool(match["dash"])
        value = (match["value"] or "").strip().strip('"')
        above = [parent for parent in parents if parent[0] < indent]
        known.setdefault(".".join([*(name for __, name in above), match["key"]]), value or None)
        # Prose that looks like "name: text" must not close the section that it stands in.
        if not value:
            parents = [*above, (indent, match["key"])]
    for tree in trees:
        known.update(leaves(tree))
    return known


def refuse_unknown(settings: Mapping[str, Any], known: Mapping[str, Any], spared: Collection[str], build: str) -> None:
    """Suricata ignores a key that it does not know, and reads a switch that is not `yes` as `no`."""
    insist = "If you are sure, list the key under 'unchecked_config:' at the top of the matrix."
    for key, value in settings.items():
        if key in spared or OWN_NAMES.fullmatch(key):
            continue
        if (part := SWITCHABLE.fullmatch(key)) and part[1] in known:
            known = {key: "yes", **known}
        if key not in known:
            close = sections_of(key, known) or difflib.get_close_matches(key, known, n=1)
            hint = f" Did you mean {CONFIG}{close[0]}?" if close else ""
            raise InputError(f"Suricata {build} does not know {CONFIG}{key}, and would ignore it.{hint} {insist}")
        example = known[key]
        if isinstance(example, dict) or (isinstance(example, list) and not str(value).startswith("[")):
            raise InputError(f"{CONFIG}{key} is a section or a list, not one value. Name a setting inside it.")
        if SWITCH.fullmatch(str(example)) and str(value) not in SWITCH_VALUES:
            raise InputError(f"{CONFIG}{key} is a switch, and cannot be '{value}'. Write yes or no. {insist}")
        takes_text = "port" in key.lower() or SIZE_KEYS.search(key) or value == "auto"
        if str(example).isdigit() and not isinstance(value, int) and not takes_text:
            raise InputError(f"{CONFIG}{key} is a plain number, without a unit, and cannot be '{value}'. {insist}")
        choices = CHOICES.get(key.rpartition(".")[2])
        if choices and value not in choices:
            raise InputError(f"{CONFIG}{key} cannot be '{value}'. Write one of {', '.join(choices)}. {insist}")


def lacks_profiling(key: str, build_info: str) -> bool:
    """Whether a setting is for profiling code that the build does not have. Suricata passes it over in silence."""
    needed = (
        {"rules": "(rules )?", "locks": "locks "}.get(key.split(".")[1], "") if key.startswith("profiling.") else None
    )
    return needed is not None and not re.search(rf"Profiling {needed}enabled: +yes", build_info)


def sections_of(key: str, known: Collection[str]) -> list[str]:
    """The settings that a key would be, had its section not been left out."""
    return [path for path in known if path.endswith(f".{key}")]


def refuse_lacking(settings: Mapping[str, Any], version: tuple[int, ...], build: str) -> None:
    for key in settings:
        if version < SINCE.get(key, ()):
            since = ".".join(map(str, SINCE[key]))
            raise InputError(f"Suricata {build} lacks the setting {key}, which came with {since}. Use a newer build.")
        if key in UNTIL and version >= UNTIL[key]:
            raise InputError(f"Suricata {build} no longer has the setting {key}. Remove it, or exclude that cell.")
