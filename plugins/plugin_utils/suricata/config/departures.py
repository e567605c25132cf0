"""Where a trial's configuration departs from the user's file: yours, and in the trial."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from ....module_utils.trial.folders import RULES
from .compose import capture_settings
from .sensor import Sensor
from .side_files import TABLES, SideFiles
from .tree import Tree, is_on, item_name

# Each of these is one row, whatever it holds.
WHOLE = {
    "logging": "the console, at level info",
    "outputs.stats": "stats.log, with every thread",
    "run-as": "root",
    "security.landlock": "off; every other folder is read-only",
    "unix-command": "off",
}
# These change nothing that the sensor does. Files that were found are used as they are.
IMMATERIAL = (
    *("threading.detect-thread-ratio", "af-packet.cluster-id", "af-packet.use-mmap", "pid-file", "daemon-directory"),
    *("default-", "rule-files", "reputation-", "datasets.", "outputs.lua.scripts", *TABLES),
)
UNSET = "not set"


class Departure(NamedTuple):
    setting: str
    yours: str
    trial: str


def departures(
    sensor: Sensor, side: SideFiles, trial: Tree, interface: str, rules: str, named: Collection[str]
) -> Iterator[Departure]:
    """`named` has the keys that the matrix or the tuning set, and the files of its `rules`."""
    if sensor.is_inline:
        yield Departure("mode", "inline (IPS)", "passive: nothing is forwarded or blocked")
    if rules != sensor.label:
        yield Departure("rule-files", ", ".join(sensor.rule_files) or UNSET, f"rules: {rules}")
    elif absent := [name for name, found in sensor.rule_files.items() if not found]:
        yield Departure("rule-files", ", ".join(absent), "left out: not found near your file")
    if rules == "builtin" and (thresholds := sensor.tree.get("threshold-file")):
        yield Departure("threshold-file", thresholds, "left out: it is not meant for the built-in rules")
    for key, name in TABLES.items():
        if name in named and (path := sensor.tree.get(key)):
            yield Departure(key, path, f"the {name} of rules: {rules}")
    for key, path in side.missing.items():
        yield Departure(
            key,
            path,
            "the build's own"
            if key.endswith(("magic-file", "classification-file", "config-file"))
            else "left out: not found near your file",
        )

    own_entry = capture_settings(sensor.tree, interface, inherited_only=False)
    # The other entries have no say in a trial, so the row names them all.
    listened = [str(entry.get("interface")) for entry in sensor.tree.get("af-packet") or []]
    if len(listened := [name for name in listened if name != "default"]) > 1:
        own_entry["interface"] = f"{', '.join(listened)}; the settings of {own_entry.get('interface')} apply"
    yours, theirs = (
        dict(_settings(tree | {"af-packet": entry}))
        for tree, entry in ((sensor.tree, own_entry), (trial, trial["af-packet"][0]))
    )
    switches = (key for key, value in (*yours.items(), *theirs.items()) if value == "no" and key.endswith(".enabled"))
    off = tuple(key.removesuffix("enabled") for key in switches if key.startswith("outputs."))
    for key in yours | theirs:
        was, now = (_brief(settings.get(key, UNSET)) for settings in (yours, theirs))
        is_same = yours.get(key) == theirs.get(key) or now.startswith(str(RULES))
        is_same |= key == "af-packet.threads" and was in (UNSET, "auto")
        is_within_off = key.startswith(off) and key.removesuffix("enabled") not in off
        if not (is_same or is_within_off or key in named or key in side.missing or key.startswith(IMMATERIAL)):
            yield Departure(key, was, WHOLE.get(key, now))


def _settings(tree: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each value by its dotted key. An output that is off has only that one setting."""
    key, is_off = path.rstrip("."), isinstance(tree, dict) and "enabled" in tree and not is_on(tree["enabled"])
    if key in WHOLE:
        yield key, "off" if is_off and tree["enabled"] != "auto" else tree
    elif is_off and key.startswith("outputs."):
        yield f"{path}enabled", "no"
    elif isinstance(tree, dict):
        for name, value in tree.items():
            yield from _settings(value, f"{path}{name}.")
    elif isinstance(tree, list) and any(isinstance(item, dict) for item in tree):
        seen = Counter[str]()
        for item in tree:
            seen[name := str(item_name(item))] += 1
            label = name + (f" (number {seen[name]})" if seen[name] > 1 else "")
            yield from _settings(item[name] if isinstance(item, dict) and len(item) == 1 else item, f"{path}{label}.")
    elif tree is not None:
        yield key, tree


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        scalars = [f"{name}: {item}" for name, item in value.items() if isinstance(item, str)]
        return ", ".join(scalars[:3]) or "your own"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
