"""Real captures and real rules, with known answers."""

import shutil

import pytest

pytestmark = [pytest.mark.big_lab, pytest.mark.shares_machine]

RULE = 'alert tcp $HOME_NET any -> $EXTERNAL_NET any (msg:"GET"; flow:established; content:"GET "; depth:4; sid:1;)\n'
# tests/unit/test_trace.py shows that all the other formats are prepared to the same bytes as these.
SAME_AS_SMALL = ["small.pcap", "small-linux-cooked.pcap"]
OVERSIZED = "trace: small-oversized-frames.pcap, pps: 2000"


@pytest.fixture(scope="session")
def folder(shared_data, tmp_path_factory):
    folder = shutil.copytree(shared_data("captures"), tmp_path_factory.mktemp("real") / "captures")
    (folder / "get.rules").write_text(RULE)
    shutil.make_archive(folder / "et-open", "gztar", shared_data("et-open"))
    return folder


@pytest.fixture(scope="session")
def run(lab, folder):
    matrix = f"""
repetitions: 1
matrix:
  rules: get.rules
  pps: 4000
  config.af-packet.ring-size: 10k
  trace: {[*SAME_AS_SMALL, "small-cut-short.pcap", "web.pcap"]}
  load: 1
  include:
    - {{trace: web.pcap, load: 3}}
    - {{{OVERSIZED}}}
    - {{trace: mixed-years-apart.pcap, rules: et-open.tar.gz, home_net: any}}
"""
    run = lab.sweep(folder, matrix, test_nic_mtu=4060)
    lab.ssh("receiver", "ip link set rx0 mtu 1500; ip link set rx1 mtu 1500")
    lab.ssh("sender", "ip link set tx0 mtu 1500; ip link set tx1 mtu 1500")
    # This run provisions the hosts without the option, before it is refused.
    run.seen["without_mtu"] = lab.sweep(folder, f"matrix: {{{OVERSIZED}, rules: get.rules}}", results=folder / "none")
    return run.succeeded()


def test_three_replays_triple_packets_and_alerts(run):
    counts = [
        (row["decoded"], row["decoded_bytes"], row["alerts"])
        for load in (1, 3)
        for row in run.valid(trace="web.pcap", load=load)
    ]
    assert counts == [(4631, 3738431, 618), (3 * 4631, 3 * 3738431, 3 * 618)]


@pytest.mark.parametrize("trace", SAME_AS_SMALL)
def test_each_format_gives_the_same_result(run, trace):
    (row,) = run.valid(trace=trace)
    assert (row["sent"], row["decoded"], row["decoded_bytes"], row["alerts"]) == (500, 500, 333083, 62)


def test_a_capture_cut_short_sends_its_whole_packets_and_says_so(run):
    assert run.valid(trace="small-cut-short.pcap")[0]["decoded"] == 499
    (note,) = run.sweep["provenance"]["traces"]["small-cut-short.pcap"]["notes"]
    assert "499" in note and note in run.output


def test_et_open_loads_and_its_rejected_rules_are_reported(run):
    (row,) = run.valid(rules="et-open.tar.gz")
    assert (row["decoded"], row["alerts"]) == (4683, 10)
    assert (row["rules_loaded"], row["rules_rejected"]) == (23632, 3)
    assert "Suricata rejected 3 rules" in run.output


def test_oversized_frames_name_the_mtu_and_pass_with_it(run):
    assert "test_nic_mtu: 4060" in run.seen["without_mtu"].error
    (row,) = run.valid(trace="small-oversized-frames.pcap")
    assert (row["decoded"], row["decoded_bytes"]) == (500, 375561 - 24 - 500 * 16)
