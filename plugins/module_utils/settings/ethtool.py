"""An interface's settings behind ethtool. Its text is parsed because Ubuntu 20.04's has no JSON."""

from __future__ import annotations

import re
from collections import Counter

from ..kernel.packages import running, version
from ..waiting import wait_until
from . import link, system
from .knob import Knob, Settings
from .rdma import Rdma

# What ethtool prints for some features, and what it accepts for them.
_SHORT_NAMES = {
    "rx-checksumming": "rx",
    "generic-segmentation-offload": "gso",
    "generic-receive-offload": "gro",
    "large-receive-offload": "lro",
    "rx-vlan-offload": "rxvlan",
    "tx-vlan-offload": "txvlan",
    "receive-hashing": "rxhash",
    "ntuple-filters": "ntuple",
}
# Features that alter, merge, split or hide frames. Headings such as tx-checksumming only sum up their parts.
_OFFLOAD = re.compile(
    r"rx|gso|gro|lro|[rt]xvlan|rx-gro-hw|rx-vlan-filter|[rt]x-vlan-stag-.*"
    r"|tx-(checksum-.*|scatter-gather.*|tcp.*-segmentation|udp-fragmentation|nocache-copy)"
)
_HASH_FIELDS = {"IP SA": "s", "IP DA": "d", "L4 bytes 0 & 1": "f", "L4 bytes 2 & 3": "n"}
_HASH_FIELDS.update({"L2DA": "m", "VLAN tag": "v", "L3 proto": "t"})
# Drivers differ on AH, ESP and SCTP, and their defaults for those are symmetric under a symmetric key.
FLOW_TYPES = ("tcp4", "udp4", "tcp6", "udp6")
# These show the link's own negotiation as that of pause frames, and refuse to change it.
_NEGOTIATING_WITH_LINK = ("i40e", "ice")


def describe(name: str) -> dict[str, str]:
    """Return the fields of `ethtool -i`."""
    return _fields(system.ask("ethtool", "-i", name))


def _fields(text: str) -> dict[str, str]:
    return {key.lower(): value.strip() for key, value in re.findall(r"^\s*([^:\n]+):(.*)$", text, re.MULTILINE)}


def _word(value: bool | int) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


class _EthtoolKnob(Knob):
    def __init__(self, name: str) -> None:
        self.name = name

    def _show(self, flag: str, *words: str) -> str:
        return system.ask("ethtool", flag, self.name, *words)

    def _set(self, flag: str, changes: Settings) -> None:
        words = [word for setting, value in changes.items() for word in (setting.partition(".")[2], _word(value))]
        system.run("ethtool", flag, self.name, *words)

    def _limits_and_values(self, flag: str) -> tuple[dict[str, int], dict[str, int]]:
        limits, __, values = self._show(flag).partition("Current hardware settings:")
        return self._numbers(limits), self._numbers(values)

    @staticmethod
    def _numbers(text: str) -> dict[str, int]:
        return {key: int(value) for key, value in _fields(text).items() if value.isdigit()}


class Features(_EthtoolKnob):
    def read(self) -> Settings:
        settings, fixed = {}, set()
        for printed, state in _fields(self._show("-k")).items():
            feature = _SHORT_NAMES.get(printed, printed)
            if feature in ("rxhash", "ntuple"):
                setting = f"steering.{feature}"
            elif _OFFLOAD.fullmatch(feature):
                setting = f"offloads.{feature}"
            else:
                continue
            if state == "off [fixed]":
                continue  # The NIC does not have it.
            settings[setting] = state.startswith("on")
            if "[fixed]" in state:
                fixed.add(setting)
        self.fixed = frozenset(fixed)
        return settings

    def write(self, changes: Settings) -> None:
        self._set("-K", changes)


class Pause(_EthtoolKnob):
    """Intel's drivers show what the link has settled on, and not what was asked for."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        # What the driver has accepted and cannot show: there is no link, or the other end has the last word.
        self._accepted: Settings = {}

    def read(self) -> Settings:
        fields = _fields(self._show("-a"))
        if link.driver(self.name) in _NEGOTIATING_WITH_LINK:
            fields.pop("autonegotiate", None)
        parts = {"autonegotiate": "autoneg", "rx": "rx", "tx": "tx"}
        shown = {f"pause.{part}": fields[key] == "on" for key, part in parts.items() if key in fields}
        return {**shown, **self._accepted}

    def write(self, changes: Settings) -> None:
        asked = {**self.read(), **changes}
        # ethtool would fill in a direction that is left out from what is shown.
        self._set("-A", {k: on for k, on in asked.items() if k in changes or k != "pause.autoneg"})
        self._accepted = {}
        if self.read() != asked and (changes.get("pause.autoneg") or not self._link_returns()):
            self._accepted = asked

    def _link_returns(self) -> bool:
        is_up = link.Link(self.name).read()["up"]
        return is_up and wait_until(lambda: link.has_carrier(self.name), link.LINK_DEADLINE_S)


class Queues(_EthtoolKnob):
    """Most NICs have combined queues; veth and a few others count rx and tx apart."""

    maximum = 0

    def read(self) -> Settings:
        limits, values = self._limits_and_values("-l")
        kinds = ["combined"] if values.get("combined") else [kind for kind in ("rx", "tx") if values.get(kind)]
        self.maximum = min((limits[kind] for kind in kinds), default=0)
        return {f"queues.{kind}": values[kind] for kind in kinds}

    def write(self, changes: Settings) -> None:
        # The kernel refuses to drop a queue that a table set by hand still names.
        system.ask("ethtool", "-X", self.name, "default")
        Rdma(self.name).unbind()
        self._set("-L", changes)


class Ring(_EthtoolKnob):
    maximum = 0

    def read(self) -> Settings:
        limits, values = self._limits_and_values("-g")
        self.maximum = limits.get("rx", 0)
        return {"ring.rx": values["rx"]} if values.get("rx") else {}

    def write(self, changes: Settings) -> None:
        self._set("-G", changes)


class Coalescing(_EthtoolKnob):
    # How often the card writes its counters to the host, if the driver does not fetch them when asked.
    counters_period_s = 0.0

    def read(self) -> Settings:
        text = self._show("-c")
        self.counters_period_s = self._numbers(text).get("stats-block-usecs", 0) / 1e6
        settings: Settings = {}
        adaptive = re.search(r"Adaptive RX: (on|off)", text)
        if adaptive:
            settings["coalescing.adaptive-rx"] = adaptive[1] == "on"
        if "rx-usecs" in self._numbers(text):
            settings["coalescing.rx-usecs"] = self._numbers(text)["rx-usecs"]
        return settings

    def write(self, changes: Settings) -> None:
        if "coalescing.rx-usecs" in changes:
            # i40e and ice take an interval only while they do not adapt it.
            adaptive = self.read().get("coalescing.adaptive-rx")
            if adaptive:
                self._set("-C", {"coalescing.adaptive-rx": False})
                changes = {"coalescing.adaptive-rx": True, **changes}
        try:
            if "coalescing.rx-usecs" in changes:
                self._set("-C", {"coalescing.rx-usecs": changes["coalescing.rx-usecs"]})
        finally:
            if "coalescing.adaptive-rx" in changes:
                self._set("-C", {"coalescing.adaptive-rx": changes["coalescing.adaptive-rx"]})


class Rss(_EthtoolKnob):
    """The hash function, its key, and the indirection table in the words that `ethtool -X` takes for it."""

    table_size = 0
    # Whether the NIC hashes both directions of a flow alike under any key.
    is_always_symmetric = False

    def read(self) -> Settings:
        table, __, rest = self._show("-x").partition("RSS hash key:")
        settings: Settings = {}
        entries = [int(queue) for row in re.findall(r"^ *\d+:([ \d]+)$", table, re.MULTILINE) for queue in row.split()]
        self.table_size = len(entries)
        if entries:
            settings["rss_table"] = _summarize_table(entries)
        key = re.match(r"\s*((?:[0-9a-f]{2}:)+[0-9a-f]{2})", rest)
        if key:
            settings["rss_key"] = key[1]
        function = re.search(r"^\s+(toeplitz|xor|crc32): on", rest, re.MULTILINE)
        if function:
            settings["rss_key.function"] = function[1]
        self.is_always_symmetric = bool(key) and self._transforms_its_input(rest)
        return settings

    def takes_key(self) -> bool:
        """Before Linux 6.9, the kernel's bnxt shows a key and refuses any. Only a write would tell, and this reads."""
        if link.driver(self.name) != "bnxt_en" or version(running()) >= version("6.9"):
            return True
        # A driver from outside the kernel gets its chance: a refused key fails the run, and leaves nothing behind.
        return "O" in (system.read(system.path("/sys/module/bnxt_en/taint")) or "")

    def renew(self, wanted: Settings) -> None:
        """QEMU stops steering by the key when virtio-net sets its queues, as it does for XDP too. Nothing shows it."""
        if "rss_key" in wanted and link.driver(self.name) == "virtio_net":
            self.write({"rss_key": wanted["rss_key"]})

    def _transforms_its_input(self, shown: str) -> bool:
        if link.driver(self.name) == "mlx5_core":
            # It always has. Only since Linux 6.15 does it say so, and can that be turned off.
            return version(running()) < version("6.15") or "symmetric-or-xor: off" not in shown
        return bool(re.search(r"symmetric-\S+: on", shown))

    def write(self, changes: Settings) -> None:
        words = []
        if "rss_key" in changes:
            words += ["hkey", changes["rss_key"]]
        if "rss_key.function" in changes:
            words += ["hfunc", changes["rss_key.function"]]
        if "rss_table" in changes:
            # Where the driver's own table will do, it stays the driver's, and follows later changes of queues.
            system.ask("ethtool", "-X", self.name, "default")
            if self.read()["rss_table"] != changes["rss_table"]:
                words += changes["rss_table"].split()
        if words:
            system.run("ethtool", "-X", self.name, *words)


def _summarize_table(entries: list[int]) -> str:
    counts = Counter(entries)
    weights = [counts[queue] for queue in range(max(entries) + 1)]
    if min(weights) and max(weights) - min(weights) <= 1:
        return f"equal {len(weights)}"
    return f"weight {' '.join(map(str, weights))}"


class HashFields(_EthtoolKnob):
    """The header fields that are hashed for one type of flow, in ethtool's letters."""

    def __init__(self, name: str, flow_type: str) -> None:
        super().__init__(name)
        self.flow_type = flow_type
        self.setting = f"hash_fields.{flow_type}"

    def read(self) -> Settings:
        text = self._show("-n", "rx-flow-hash", self.flow_type)
        letters = "".join(letter for field, letter in _HASH_FIELDS.items() if field in text)
        return {self.setting: letters} if letters else {}

    def write(self, changes: Settings) -> None:
        # This exits 0 when it fails; only the read-back tells.
        system.run("ethtool", "-N", self.name, "rx-flow-hash", self.flow_type, changes[self.setting])
