"""A long replay is handed from one tcpreplay to the next. A script that only writes files stands in for it."""

import os
import sys

import pytest
from ansible_collections.suribench.lab.analysis.suribench.logs.tcpreplay import read_replay
from ansible_collections.suribench.lab.plugins.module_utils import trace_stream
from ansible_collections.suribench.lab.plugins.module_utils.generators import tcpreplay
from packet_samples import ethernet, frames_of, ip
from unit.stream_samples import Sender

STAND_IN = """
import os, sys
content = sys.stdin.buffer.read()
number = len(os.listdir(FOLDER))
with open(f"{FOLDER}/{number:02}", "wb") as file:
    file.write(content)
if number == DIES_IN:
    sys.exit(3)
packets = (len(content) - 24) // 116
print(f"Actual: {packets} packets ({100 * packets} bytes) sent in 0.00 seconds")
print("Rated: 100000.0 Bps, 0.80 Mbps, 1000.00 pps")
print("Failed packets: 0")
"""


@pytest.fixture
def feed(tmp_path, monkeypatch):
    """Frames of 100 bytes, ten to a chunk."""
    monkeypatch.setattr(trace_stream, "CHUNK_BYTES", 1160)
    monkeypatch.setattr(tcpreplay, "PART_LIMITS", {"pps": 100, "mbps": 5000})
    monkeypatch.setattr(tcpreplay, "register", lambda *__: None)
    monkeypatch.setattr(tcpreplay, "prefer", lambda *__: None)
    programs, parts, logs = (tmp_path / name for name in ("bin", "parts", "logs"))
    for folder in (programs, parts, logs):
        folder.mkdir()
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    sender = Sender(tmp_path, [ethernet(ip(data=bytes(58)))])

    def feed(pace, packets, dies_in=None):
        (programs / "tcpreplay").write_text(f"#!{sys.executable} -S\nFOLDER, DIES_IN = '{parts}', {dies_in}{STAND_IN}")
        (programs / "tcpreplay").chmod(0o755)
        replay = {"packets": packets, "first_copy": 0, "copy_step": 1, "pace": pace, "timer": "nano", "args": []}
        status = tcpreplay._feed(sender.stream, replay, "absent", 0, {0}, 1, logs / "tcpreplay-1.log", lambda: None)
        sent = [frames_of(part) for part in sorted(parts.iterdir())]
        flat = [frame for part in sent for frame in part]
        assert flat == sender.frames(len(flat))
        return status, list(map(len, sent)), read_replay(logs / "tcpreplay-1.log")

    return feed


@pytest.mark.parametrize(
    ("pace", "packets", "sizes"),
    [
        ("pps", 90, [90]),
        ("pps", 100, [100]),
        ("pps", 101, [100, 1]),
        ("pps", 295, [100, 100, 95]),
        ("mbps", 100, [40, 40, 20]),
        ("multiplier", 300, [300]),
    ],
)
def test_parts_stay_within_the_limit_and_hold_each_packet_once(feed, pace, packets, sizes):
    status, sent, replay = feed(pace, packets)
    assert (status, sent) == (0, sizes)
    assert (replay.complete, replay.sent, replay.bytes) == (True, packets, 100 * packets)
    assert replay.seconds == pytest.approx(packets / 1000)


@pytest.mark.parametrize("dies_in", [0, 1, 2])
def test_a_part_that_dies_fails_the_replay(feed, dies_in):
    status, __, replay = feed("pps", 250, dies_in)
    assert (status, replay.complete) == (3, False)


def test_the_limits_lie_below_where_tcpreplay_stops_pacing():
    assert tcpreplay.PART_LIMITS["pps"] < 5_100_000 and tcpreplay.PART_LIMITS["mbps"] < 2_300_000_000


def test_the_logs_of_a_replay_add_up_and_leave_out_its_neighbours(tmp_path):
    summary = "Actual: 5000 packets (300000 bytes) sent in 2.49 seconds\nRated: 2000.00 pps\n\tFailed packets: {}\n"
    for part in ("", *(f".part{number}" for number in range(2, 13))):
        (tmp_path / f"tcpreplay-1{part}.log").write_text(summary.format(7 * (part == ".part11")))
    for other in ("tcpreplay-11.log", "tcpreplay-11.part2.log", "tcpreplay-2.part13.log"):
        (tmp_path / other).write_text(summary.format(1))
    replay = read_replay(tmp_path / "tcpreplay-1.log")
    assert (replay.complete, replay.sent, replay.seconds, replay.failed) == (True, 60_000, 30, 7)
