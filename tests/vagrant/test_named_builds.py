"""SEPTun Mark II on each binary with XDP that SURICATA_BINARIES names, such as 4.1.9, which the guide used."""

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic import conversation
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.conversation import CLIENT, SERVER, Endpoint
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.dice import Dice
from named_builds import install, needs_binaries, play_each
from packet_samples import pcap

pytestmark = needs_binaries

# Each speaker passes the depth in its third turn.
TURNS, TURN_BYTES = 15, 100_000
COMMON = {"rules": "two.rules", "pps": 1000, "config.stream.reassembly.depth": "256kb"}
# Unless a rule searches the stream, 4.1 stops reassembling it, and so never reaches the depth.
RULES = """
alert tcp any any -> any 9000 (msg:"a connection"; flow:to_server; flags:S; sid:1;)
alert tcp any any -> any any (msg:"a word"; flow:established; content:"not in the noise"; sid:2;)
"""
CELLS = [
    {"tuning": "septun2", "trace": "two-way.pcap"},
    {"tuning": "septun2", "trace": "two-way.pcap", "xdp": "soft"},
    {"tuning": "cpumap", "trace": "two-way.pcap"},
    {"tuning": "balanced", "trace": "two-way.pcap", "capture_threads": 2},
    {"tuning": "septun2", "trace": "one-way.pcap"},
]


def long_flow(speakers):
    dice, ends = Dice("long flow"), (Endpoint(bytes([198, 18, 0, 1]), 40000), Endpoint(bytes([198, 19, 0, 1]), 9000))
    return conversation.tcp_frames(ends, [(side, dice.noise(TURN_BYTES)) for side in speakers * TURNS], dice)


@pytest.fixture(scope="module")
def builds(lab, provisioned):
    found = {
        name: build
        for name, build in install(lab).items()
        if lab.ssh(lab.receiver, f"'{build['binary']}' --build-info | grep 'XDP support: *yes'", check=False)
    }
    return found or pytest.skip("no binary in SURICATA_BINARIES was built with XDP")


@pytest.fixture(scope="module")
def run(lab, builds, tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    for name, speakers in (("two-way", [CLIENT, SERVER]), ("one-way", [SERVER])):
        (folder / f"{name}.pcap").write_bytes(pcap(long_flow(speakers)))
    (folder / "two.rules").write_text(RULES)
    return play_each(lab, builds, [cell | COMMON for cell in CELLS], folder)


def test_each_filter_drops_the_rest_of_a_flow_that_is_long_both_ways(run, builds):
    rows = run.valid(trace="two-way.pcap")
    assert len(rows) == 4 * len(builds)
    for row in rows:
        assert 0.3 * row["sent"] < row["bypassed"] < 0.85 * row["sent"]
        assert (row["decoded"] + row["bypassed"], row["unaccounted"], row["alerts"]) == (row["sent"], 0, 1)


def test_4_1_bypasses_no_flow_that_is_long_one_way_and_the_run_says_so(run, builds):
    for name in builds:
        (row,) = run.valid(suricata=name, trace="one-way.pcap")
        assert (row["bypassed"] == 0) is name.startswith("v4.")
    assert ("The bypass took nothing out" in run.output) is any(name.startswith("v4.") for name in builds)
