"""Sensors that are each built to hit one limit, and whether a search names it."""

from __future__ import annotations

import argparse
import struct
from pathlib import Path

from driving import Figures, on_host, searched
from suribench.limits import KINDS

# isort: split
from ansible_collections.suribench.lab.plugins.module_utils.frames import PCAP_HEADER
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.conversation import CLIENT, Endpoint, udp_frames
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.dice import Dice

SEARCH = {"min_pps": 1000, "resolution": "10%", "probe_s": 3}
ONE_WORKER = {"cpus": "0", "capture_threads": 1}
COSTLY_RULE = (
    'alert udp any any -> any any (msg:"costly"; pcre:"/(?:.{{2}}){{{0},}}?\\x01\\x02.\\x04\\x05/s"; sid:{0};)\n'
)
IDLE_RULE = 'alert tcp any any -> any 9 (msg:"never"; sid:1;)\n'
# Whatever is made in this folder is then written through to the disk, as after `chattr +S`.
SYNCHRONOUS = """python3 -c 'import fcntl, os, struct
folder = os.open("/var/lib/suribench", os.O_RDONLY)
(flags,) = struct.unpack("i", fcntl.ioctl(folder, 0x80086601, bytes(4)))
fcntl.ioctl(folder, 0x40086602, struct.pack("i", flags & ~8 | {}))'"""
# By the limit that the search should name: the column in which it should, and the factors.
SENSORS = {
    "cpu": ("capacity", ONE_WORKER),
    "bursts": ("zero_loss", {**ONE_WORKER, "config.af-packet.ring-size": 100, "config.max-pending-packets": 64}),
    "one_flow": ("capacity", {"capture_threads": 2, "trace": "flow.pcap", "rules": "costly.rules"}),
    "memcap": ("capacity", {**ONE_WORKER, "config.flow": {"memcap": "256kb", "prealloc": 100, "hash-size": 1024}}),
    "sender": (
        "capacity",
        {**ONE_WORKER, "trace": "flow.pcap", "rules": "idle.rules", "config.af-packet.ring-size": "50k"},
    ),
    "disk": ("capacity", {**ONE_WORKER, "base_config": "stock"}),
}


def write_one_flow(path: Path) -> None:
    dice, ends = Dice("one flow"), (Endpoint(bytes([198, 18, 0, 1]), 40000), Endpoint(bytes([198, 19, 0, 1]), 9000))
    frames = udp_frames(ends, [(CLIENT, dice.noise(200)) for __ in range(1000)], dice) * 200
    records = (struct.pack("<4I", 0, number, len(frame), len(frame)) + frame for number, frame in enumerate(frames))
    path.write_bytes(PCAP_HEADER + b"".join(records))


def limits(__: argparse.Namespace, scratch: Path) -> Figures:
    write_one_flow(scratch / "flow.pcap")
    (scratch / "costly.rules").write_text("".join(map(COSTLY_RULE.format, range(1, 4))))
    (scratch / "idle.rules").write_text(IDLE_RULE)
    for kind, (goal, factors) in SENSORS.items():
        if kind == "disk":
            on_host("receiver", SYNCHRONOUS.format(8))
        try:
            seconds, found = searched({"search": SEARCH, "matrix": factors}, scratch / kind)
        finally:
            if kind == "disk":
                on_host("receiver", SYNCHRONOUS.format(0))
        named = found[f"{goal}_limit"]
        text = f"{found[f'{goal}_pps']:,.0f} packets/s after {seconds:.0f} s, limited by {named}"
        yield f"a sensor built for {kind}: {text}", named.startswith(KINDS[kind].name)
