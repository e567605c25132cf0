"""Lay the template's output and a cell's settings over the base configuration."""

from __future__ import annotations

import contextlib
import copy
import json
import posixpath
from collections.abc import Mapping
from typing import Any

from ....module_utils.cpu_lists import parse_cpu_list
from ....module_utils.trial.folders import DATA
from ...errors import InputError
from .secrets import REMOVED
from .tree import Tree, get, is_on, item_name, merge, put

# What the template says here replaces the base's, instead of adding to it.
REPLACED = ("af-packet", "logging", "unix-command")
# A production sensor's ties to its own host.
DROPPED = ("run-as", "pid-file", "daemon-directory", "rule-files", "threshold-file", "bpf-filter")
NOT_INHERITED = ("interface", "copy-", "xdp-", "ebpf-", "bypass", "pinned-maps", "bpf-filter")
# Landlock would lock the engine out of the trial's folders. With delayed-detect, traffic would come before the rules.
SWITCHED_OFF = ("security.landlock.enabled", "detect.delayed-detect", "detect-engine.delayed-detect")
WORKER_SETS = ("worker-cpu-set", "detect-cpu-set")
LOCAL_FILE_TYPES = (None, "regular", "file")


def capture_settings(base: Tree, interface: str, inherited_only: bool = True) -> Tree:
    """The base's af-packet settings for the test interface: its own entry, or else the first, over `default`."""
    entries = {entry.get("interface"): entry for entry in base.get("af-packet") or [] if isinstance(entry, dict)}
    default = entries.pop("default", {})
    settings = default | entries.get(interface, next(iter(entries.values()), {}))
    return {key: value for key, value in settings.items() if not (inherited_only and key.startswith(NOT_INHERITED))}


def own_filter(base: Tree, interface: str) -> str:
    """The user's bpf-filter. One at the top level wins, as one on Suricata's command line does."""
    found = base.get("bpf-filter") or capture_settings(base, interface, inherited_only=False).get("bpf-filter")
    return " ".join((found or "").split())


def default_threads(base: Tree, interface: str, cpus: int) -> tuple[int, int]:
    """The capture and worker threads that Suricata would start from the base alone."""
    workers = max(1, int(cpus * float(get(base, "threading.detect-thread-ratio") or 1)))
    if worker_set := _active_worker_set(base):
        listed = ",".join(map(str, worker_set.get("cpu") or ["all"]))
        workers = int(worker_set.get("threads") or (cpus if "all" in listed else len(parse_cpu_list(listed))))
    return own_threads(base, interface) or min(cpus, workers), workers


def own_threads(base: Tree, interface: str) -> int | None:
    threads = str(capture_settings(base, interface).get("threads"))
    return int(threads) if threads.isdigit() else None


def compose(base: Tree, rendered: Tree, settings: Mapping[str, Any], workers: int) -> Tree:
    base, rendered = copy.deepcopy(base), copy.deepcopy(rendered)
    rendered["af-packet"] = [capture_settings(base, entry["interface"]) | entry for entry in rendered["af-packet"]]
    kept_outputs = [output for output in base.get("outputs") or [] if item_name(output) != "stats"]
    rendered["outputs"] = kept_outputs + rendered["outputs"]
    tree = merge({key: value for key, value in base.items() if key not in REPLACED + DROPPED}, rendered)
    for key in SWITCHED_OFF:
        if is_on(get(tree, key)):
            put(tree, key, "no")
    if "cpu-affinity" in rendered["threading"]:
        tree["threading"]["cpu-affinity"] = rendered["threading"]["cpu-affinity"]

    for key, value in settings.items():
        section, __, name = key.partition(".")
        # A file may have several outputs of one kind.
        outputs = [item for item in tree["outputs"] if key.startswith(f"outputs.{item_name(item)}.")]
        nodes = tree["af-packet"] if section == "af-packet" else outputs
        for node in nodes or [tree]:
            put(node, name if nodes else key, _as_text(value))
    # With affinity on, this count takes the place of detect-thread-ratio.
    if worker_set := _active_worker_set(tree):
        worker_set["threads"] = str(workers)
    for output in tree["outputs"]:
        _keep_local(output)
    _part_eve_logs(tree)
    for key, value in settings.items():
        if not key.startswith("af-packet.") and get(tree, key) != _as_text(value):
            raise InputError(
                f"config.{key} cannot be '{value}': a trial has '{get(tree, key)}' there, to keep its logs in its own "
                "folder and its threads as the factors say. Remove it."
            )
    return tree


def event_types(tree: Tree) -> list[str]:
    """What the eve logs record beside alerts and stats, as their `event_type` names it."""
    logs = [get(output, "eve-log") for output in tree["outputs"]]
    types = [item for log in logs if is_on(get(log, "enabled")) for item in get(log, "types") or []]
    names = {item_name(item) for item in types if is_on(get(item, f"{item_name(item)}.enabled") or "yes")}
    return sorted({"files": "fileinfo"}.get(name, name) for name in names - {"alert", "stats"} if isinstance(name, str))


def _active_worker_set(tree: Tree) -> Tree | None:
    if not is_on(get(tree, "threading.set-cpu-affinity")):
        return None
    return next(filter(None, (get(tree, f"threading.cpu-affinity.{name}") for name in WORKER_SETS)), None)


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # The matrix keeps a list as JSON, so that it can label a cell. Other text may begin like one.
    with contextlib.suppress(ValueError):
        if str(value).startswith('["'):
            return json.loads(value)
    return str(value)


def _part_eve_logs(tree: Tree) -> None:
    """Give each eve log its own name: with their folders and servers removed, two may have the same."""
    taken = set()
    for log in (get(output, "eve-log") for output in tree["outputs"]):
        if is_on(get(log, "enabled")):
            while (name := log.get("filename") or "eve.json") in taken:
                log["filename"] = f"other-{name}"
            taken.add(name)


def _keep_local(output: Any) -> None:
    """A production configuration must not send the lab's alerts to its real logs, Redis or syslog."""
    options = output.get(item_name(output)) if isinstance(output, dict) else None
    if not isinstance(options, dict):
        return
    if item_name(output) == "syslog":
        options["enabled"] = "no"
    if options.get("filetype") not in LOCAL_FILE_TYPES:
        options["filetype"] = "regular"
    if item_name(output) == "eve-log":
        options.pop("prefix", None)
    for server in [key for key, value in options.items() if value == REMOVED]:
        del options[server]
    # Captured packets stay on the receiver. The folder in a name such as %n/log.pcap keeps threads apart.
    if item_name(output) == "pcap-log" and is_on(options.get("enabled")):
        options.update(dir=DATA, filename=str(options.get("filename") or "log.pcap").replace("%n/", "%n-"))
    for key in ("filename", "dir", "log-dir", "certs-log-dir", "waldo"):
        if isinstance(options.get(key), str):
            options[key] = posixpath.basename(options[key].rstrip("/"))
    # Extracted files and streams stay on the receiver too.
    if item_name(output) == "file-store" and is_on(options.get("enabled")):
        options.update({"log-dir" if "log-dir" in options else "dir": DATA})
    if item_name(output) in ("tcp-data", "http-body-data") and is_on(options.get("enabled")):
        options.update(type="file", filename=f"{DATA}/{item_name(output)}.log")
