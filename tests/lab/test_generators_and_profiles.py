"""The generators beside tcpreplay. CPU profiles and counts of system calls, live and offline."""

import json

import pytest
from labs import table

pytestmark = pytest.mark.big_lab

MATRIX = """
repetitions: 1
matrix:
  config.af-packet.ring-size: 20k
  include:
    - {generator: iperf_udp, pps: 2000, duration: 4, packet_size: 200, streams: 2}
    - {generator: iperf_tcp, mbps: 10, duration: 2, nics: 2, load: 2}
    - {generator: offline, loops: 2}
    - {generator: offline, loops: 2, runmode: autofp, worker_threads: 2}
    - {profile: cpu, capture_threads: 1, pps: 20k, duration: 2s}
    - {profile: cpu, generator: offline, runmode: autofp, worker_threads: 2}
    - {profile: syscalls, capture_threads: 1, pps: 5k, duration: 1s}
    - {profile: syscalls, generator: offline}
"""


@pytest.fixture(scope="session")
def run(lab, tmp_path_factory):
    run = lab.sweep(tmp_path_factory.mktemp("generators"), MATRIX).succeeded()
    run.seen["processes"] = lab.processes("receiver")
    return run


def test_iperf_udp_keeps_its_rate_and_size(run):
    (row,) = run.valid(generator="iperf_udp")
    # The rest is its control connection.
    assert 7900 < row["sent"] == row["decoded"] < 8100
    assert row["decoded_bytes"] / row["decoded"] == pytest.approx(200, rel=0.02)
    assert row["pps_variation_percent"] < 10


def test_the_ledger_holds_for_two_way_traffic(run):
    (row,) = run.valid(generator="iperf_tcp")
    full_frames = 4 * 2 * 10e6 / 8 / 1514
    assert row["sent"] > 1.05 * full_frames
    assert (row["decoded"], row["unaccounted"], row["foreign"]) == (row["sent"], 0, 0)


def test_offline_reads_every_packet_and_times_the_rules_apart(run):
    rows = run.valid(generator="offline", profile="none")
    assert {row["runmode"] for row in rows} == {"single", "autofp"}
    for row in rows:
        assert row["sent"] == row["decoded"] and row["alerts"] == row["alerts_expected"] == 80
        assert row["achieved_pps"] == pytest.approx(row["decoded"] / row["traffic_s"], rel=0.1)
        assert 0 < row["rules_load_s"] <= row["start_s"]
    assert "iperf3" not in run.seen["processes"]


def profile(run, **factors):
    (trial,) = run.valid(**factors)
    return trial, json.loads((run.results / "trials" / trial["trial"] / "profile.json").read_text())


def rows(run, name, **factors):
    return [row for row in table(run.results / f"profile_{name}.csv") if factors.items() <= row.items()]


@pytest.mark.parametrize("generator", ["tcpreplay", "offline"])
def test_functions_are_named_and_the_rest_is_grouped_by_library(run, generator):
    functions = {row["function"]: row for row in rows(run, "functions", generator=generator)}
    assert sum(row["own_percent"] for row in rows(run, "functions", generator=generator)) == pytest.approx(100, abs=0.1)
    assert functions["DetectEngineContentInspection"]["library"] == "suricata"
    assert functions["[unnamed in suricata]"]["own_percent"] > 0
    # Only whole stacks lead back to the loop that every packet passes through.
    assert functions["TmThreadsSlotVarRun"]["total_percent"] > 30
    # Rules are loaded before the traffic.
    assert "SigLoadSignatures" not in functions


def test_a_workers_time_is_accounted_for_and_it_waits_in_poll(run):
    trial, recorded = profile(run, profile="cpu", generator="tcpreplay")
    (worker,) = [thread["seconds"] for thread in recorded["threads"] if thread["name"].startswith("W#")]
    assert recorded["seconds"] == pytest.approx(trial["traffic_s"] + trial["drain_s"], abs=0.25)
    assert sum(worker.values()) == pytest.approx(recorded["seconds"], abs=0.001)
    assert 100 * worker["running"] / recorded["seconds"] == pytest.approx(trial["cpu_percent"], rel=0.4)
    assert trial["poll_wait_percent"] > 0
    assert trial["condition_wait_percent"] == 0


def test_autofp_threads_wait_on_conditions(run):
    (trial,) = run.valid(profile="cpu", generator="offline")
    assert trial["condition_wait_percent"] > 0
    assert trial["poll_wait_percent"] == 0


def test_system_calls_are_counted_for_the_traffic_only(run):
    live, offline = (
        {row["call"]: row["calls"] for row in rows(run, "syscalls", generator=generator)}
        for generator in ("tcpreplay", "offline")
    )
    assert live["poll"] > 100 > offline.get("poll", 0)
    # libpcap reads 4 KiB at a time, and the few packets before the engine is held are missed.
    (trial,) = run.valid(profile="syscalls", generator="offline")
    assert offline["read"] == pytest.approx(trial["decoded_bytes"] / 4096, rel=0.2)
    assert not {"execve", "clone3", "bind", "exit_group"} & {*live, *offline}
    assert "Per 1,000 packets" in run.output


def test_the_report_has_a_flame_graph(run):
    assert 'data-figure="flame"' in (run.results / "report.html").read_text()
