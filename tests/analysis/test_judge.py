"""The verdicts on real trials, which tests/record_trial.py has packed. Unless named, the release is 7.0.10."""

import json
import re

import pytest
from analysis.recordings import judge
from analysis.samples import write_sweep
from ansible_collections.suribench.lab.analysis.suribench import compare, load, summarize


def edit(path, change):
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


@pytest.mark.parametrize(
    ("name", "packets", "alerts"),
    [
        ("clean", 5000, 10),
        ("docker", 5000, 10),
        ("docker-macvtap", 5000, 10),
        ("vm", 2000, 5),
        ("iperf-udp", 4032, 0),
        ("iperf-tcp", 3339, 0),
        ("offline", 40000, 80),
    ],
)
def test_each_setup_and_generator_accounts_for_every_packet(recorded, name, packets, alerts):
    trial = judge(recorded(name))
    assert (trial.status, trial.loss_free, trial.disturbed) == ("ok", True, False)
    assert [trial.measures[key] for key in ("sent", "decoded", "unaccounted")] == [packets, packets, 0]
    assert trial.measures["alerts"] == sum(found.alerts for found in trial.signatures.values()) == alerts


@pytest.mark.parametrize(
    ("name", "sent", "dropped", "shortfall"),
    [("overloaded", 80000, 63214, "loss"), ("probe", 32728, 3314, "backlog"), ("memcap", 5000, 0, "memcap")],
)
def test_the_engines_own_shortfall_is_a_valid_result(recorded, name, sent, dropped, shortfall):
    trial = judge(recorded(name))
    assert (trial.status, trial.loss_free, shortfall in trial.shortfalls) == ("ok", False, True)
    assert (trial.measures["sent"], trial.measures["dropped"]) == (sent, dropped)
    assert trial.measures["loss_percent"] == pytest.approx(100 * dropped / sent, abs=0.01)


@pytest.mark.parametrize(
    ("name", "seconds", "culprit"),
    [
        ("busy", 1.5, "other work on the machine: sh (6 processes)"),
        ("frozen", 1, "a pause of the whole receiver"),
        ("vm-paused", 1, "a pause of Suricata, or of its container or guest"),
    ],
)
def test_what_the_host_did_is_no_verdict_on_suricata(recorded, name, seconds, culprit):
    trial = judge(recorded(name))
    assert (trial.status, trial.disturbed, trial.loss_free, trial.shortfalls) == ("invalid", True, None, [])
    assert culprit in trial.reason
    assert trial.measures["lost_time_s"] == pytest.approx(seconds, abs=0.2)


def test_a_tolerance_of_one_records_lost_time_and_voids_nothing(recorded):
    edit((folder := recorded("frozen")) / "asked.json", lambda asked: asked["tolerances"].update(lost_time=1))
    trial = judge(folder)
    assert (trial.status, trial.measures["lost_time_s"]) == ("ok", 1)


def test_an_engine_that_died_has_no_counts(recorded):
    trial = judge(recorded("died"))
    assert (trial.status, trial.disturbed, trial.measures.get("decoded")) == ("failed", False, None)
    assert "SIGSEGV" in trial.reason


def test_packets_in_no_counter_make_a_trial_invalid(recorded):
    log = (folder := recorded("clean")) / "stats.log"
    log.write_text(re.sub(r"(decoder\.pkts .*\| )5000", r"\g<1>4900", log.read_text()))
    (folder / "eve.json").unlink()
    trial = judge(folder)
    assert (trial.status, trial.reason.startswith("100 of the 5,000 packets sent never")) == ("invalid", True)


@pytest.mark.parametrize(("pause_s", "status"), [(0, "ok"), (0.5, "invalid")])
def test_a_pause_between_two_tcpreplay_processes_misses_the_rate(recorded, pause_s, status):
    log = (folder := recorded("clean")) / "tcpreplay-1.log"
    half = re.sub(r"5000 packets", "2500 packets", log.read_text())
    for part in (log, log.with_suffix(".part2.log")):
        part.write_text(half)
    edit(folder / "replay.json", lambda run: run["replays"][0].update(took_s=1.02 + pause_s))
    trial = judge(folder)
    assert (trial.status, "missed the rate" in trial.reason) == (status, bool(pause_s))


def test_a_parser_that_is_off_does_not_lead_although_it_is_cheaper(recorded, tmp_path):
    whole, blind = judge(recorded("clean")), judge(recorded("parser-off"))
    assert blind.measures["cpu_percent"] < whole.measures["cpu_percent"]
    write_sweep(tmp_path, [({"http": "on"}, [whole]), ({"http": "off"}, [blind])])
    assert load(tmp_path).summary.set_index("http")["rank"].to_dict() == {"on": 1, "off": 2}


def test_discarded_alerts_reach_the_report(recorded, tmp_path):
    write_sweep(tmp_path, [({}, [judge(recorded("alert-queue"))])])
    summarize(tmp_path)
    assert "560 alerts discarded" in (tmp_path / "report.html").read_text()


def test_a_rule_that_fired_and_is_now_rejected_fails_the_gate(recorded, tmp_path):
    names = ("rule-kept", "rule-rejected")
    found = compare(*(write_sweep(tmp_path / name, [({}, [judge(recorded(name))])]) for name in names))
    assert (found.outcome, list(found.signatures["sid"]), list(found.signatures["change"])) == (1, ["1"], ["removed"])


@pytest.mark.parametrize(
    ("name", "dropped", "twice"),
    [
        ("3.0.1-workers", 0, 0),
        ("3.0.1-autofp", 0, 4),
        ("3.0.1-overloaded", 32023, 3),
        ("3.2.1-autofp", 0, 0),
        ("4.1.9-autofp", 0, 1),
    ],
)
def test_frames_that_an_old_release_read_twice_are_counted_apart(recorded, name, dropped, twice):
    trial = judge(recorded(name))
    sent = trial.measures["sent"]
    assert (trial.status, trial.loss_free) == ("ok", not dropped)
    found = [trial.measures[key] for key in ("decoded", "dropped", "read_twice", "unaccounted")]
    assert found == [sent - dropped, dropped, twice, 0]
    assert trial.measures["loss_percent"] == pytest.approx(100 * dropped / sent)


def with_totals(folder, **counts):
    """Change what the engine counted. The names have an underscore for their dot."""
    log = folder / "stats.log"
    for name, count in counts.items():
        log.write_text(re.sub(rf"({name.replace('_', '.', 1)} +\| Total +\| )\d+", rf"\g<1>{count}", log.read_text()))
    return folder


def test_a_frame_read_twice_makes_up_for_none_that_never_arrived(recorded):
    trial = judge(with_totals(recorded("3.0.1-autofp"), capture_kernel_packets=4996, decoder_pkts=5000))
    assert (trial.status, trial.measures["unaccounted"], trial.measures["read_twice"]) == ("invalid", 4, 4)


def test_a_frame_that_an_old_release_passed_over_is_its_own_loss(recorded):
    trial = judge(with_totals(recorded("3.0.1-autofp"), decoder_pkts=4999))
    assert (trial.status, trial.shortfalls, trial.measures["dropped"]) == ("ok", ["loss"], 1)


@pytest.mark.parametrize("engine", [{"version": "6.0.4"}, {"runmode": "workers"}])
def test_any_other_engine_may_not_decode_more_than_it_captured(recorded, engine):
    edit((folder := recorded("3.0.1-autofp")) / "asked.json", lambda asked: asked["engine"].update(engine))
    trial = judge(folder)
    assert (trial.status, trial.measures["unaccounted"]) == ("invalid", -4)


def test_a_probe_whose_ledger_lacks_the_kernels_counters_does_not_count(recorded):
    trial = judge(recorded("3.2.1-probe"))
    assert (trial.status, trial.loss_free) == ("invalid", None) and "came too late" in trial.reason


@pytest.mark.parametrize(
    ("name", "packets"),
    [
        ("3.0.1-workers", [2207, 2793]),
        ("3.0.1-autofp", [2209, 2795, None, None, None]),
        ("3.2.1-autofp", [2207, 2793, None, None]),
        ("4.1.9-autofp", [2207, 2794, None, None]),
    ],
)
def test_each_thread_has_one_row_on_an_interface_with_a_long_name(recorded, name, packets):
    threads = judge(recorded(name)).threads
    assert [thread.packets for thread in threads] == packets
    assert all(thread.cpu_percent > 0 for thread in threads if thread.packets)


def test_the_thread_that_reads_a_file_for_3_0_is_no_worker(recorded):
    threads = judge(recorded("3.0.1-offline")).threads
    assert [(thread.packets, thread.sessions) for thread in threads] == [(10000, None), (None, 3), (None, 213)]


@pytest.mark.parametrize(("name", "bypassed"), [("4.1.9-cpumap", 2511), ("4.1.9-one-way", 0)])
def test_the_filter_of_4_1_is_in_the_ledger_and_is_reported_when_idle(recorded, tmp_path, name, bypassed):
    trial = judge(recorded(name))
    assert (trial.status, trial.measures["bypassed"], trial.measures["unaccounted"]) == ("ok", bypassed, 0)
    findings = load(write_sweep(tmp_path, [({}, [trial])])).findings
    assert ("nothing_bypassed" in set(findings["kind"])) is (bypassed == 0)
