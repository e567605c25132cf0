"""Suricata's process: its command line, its log and its threads."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
from pathlib import Path

from ..errors import HostError
from ..order import EngineOrder, Launch
from ..trial.folders import CONFIGS, DATA, RULES
from ..trial.processes import stat_fields

CAPTURING = re.compile(r"All AFP capture threads are running|Engine started\.")
# Before 7, this comes before the capture threads have opened their sockets.
STARTED = re.compile(r"[Ee]ngine started\.")
FILE_READ = re.compile(r"pcap file (.* )?end of file reached")
VERSION = re.compile(r"This is Suricata version (\d+(?:\.\d+)+)")
RULES_LOADED = re.compile(r"(\d+) rules successfully loaded")
# 3.0 has the second of each pair of names.
CAPTURE_THREAD = re.compile(r"RX#|RxAFP|ReceivePcapFile")
WORKER_THREAD = re.compile(r"W#|AFPacket|PcapFile|Detect\d")


def config_file(engine: Launch) -> Path:
    return CONFIGS / f"{engine['config']}.yaml"


def input_folders(engine: Launch) -> list[Path]:
    """The folders of the rules, and of the files that a user's own configuration names."""
    return [RULES / name for name in (engine["rules"], engine["side_files"]) if name]


def seed_data(engine: Launch, log_folder: Path) -> None:
    """Every run of the engine begins with the same datasets, and with an empty cache."""
    (log_folder / DATA).mkdir(exist_ok=True)
    for folder in input_folders(engine):
        if (folder / DATA).exists():
            shutil.copytree(folder / DATA, log_folder / DATA, dirs_exist_ok=True)


def command(engine: Launch, log_folder: Path, rules: Path | None = None) -> list[str]:
    """The command line without a capture method. A ruleset's own side files win over the sensor's and the build's."""
    folders, data = input_folders(engine), log_folder / DATA
    words = [engine["binary"], "-c", str(config_file(engine)), "-l", str(log_folder)]
    words += ["-S", str(rules or folders[0] / "suribench.rules"), "--set", f"default-rule-path={folders[0]}"]
    words += ["--set", f"default-data-dir={data}", "--set", f"detect.sgh-mpm-caching-path={data}/cache"]
    # Left unset, each would be read from /etc/suricata, where a sensor's thresholds may silence alerts.
    for setting, name, places, fallback in (
        ("classification-file", "classification.config", folders, engine["classification_config"]),
        ("reference-config-file", "reference.config", folders, engine["reference_config"]),
        ("threshold-file", "threshold.config", folders if engine["own_thresholds"] else [], None),
    ):
        found = next((place / name for place in places if (place / name).exists()), fallback or os.devnull)
        words += ["--set", f"{setting}={found}"]
    for setting, value in engine["overrides"].items():
        words += ["--set", f"{setting}={value}"]
    return words


def packet_threads(pid: int) -> dict[int, list[str]]:
    """The stat fields of each thread that handles packets, by thread id."""
    threads = {}
    with contextlib.suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
            fields = stat_fields(f"/proc/{pid}/task/{thread}/stat")
            if CAPTURE_THREAD.match(fields[0]) or WORKER_THREAD.match(fields[0]):
                threads[int(thread)] = fields
    return threads


def wanted_pins(engine: EngineOrder, pid: int) -> dict[int, int]:
    """The CPU of each capturing thread. Threads start in the order of their interfaces and sockets."""
    capturing = CAPTURE_THREAD if engine["runmode"] == "autofp" else WORKER_THREAD
    threads = sorted(
        (int(fields[20]), thread) for thread, fields in packet_threads(pid).items() if capturing.match(fields[0])
    )
    cpus = [cpu for name in engine["interfaces"] for cpu in engine["pins"].get(name, [])]
    return {thread: cpu for (__, thread), cpu in zip(threads, cpus)}


def is_idle(pid: int) -> bool:
    """A thread sleeps only when its ring or queue is empty."""
    return all(fields[1] == "S" for fields in packet_threads(pid).values())


def refuse_strangers() -> None:
    """Raise HostError if any Suricata is running. Call this once our own engine is gone."""
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            name, state = stat_fields(f"{folder}/stat")[:2]
            if name in ("Suricata-Main", "suricata") and state != "Z":
                raise HostError(
                    f"A Suricata that suribench did not start is running here (process {folder.name}), and would "
                    "disturb every measurement. Stop it yourself, for example with `systemctl stop suricata`."
                )
