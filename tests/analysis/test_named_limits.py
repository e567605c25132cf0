"""The limit that is named, on probes of real sensors that were each built to hit one, and on made-up trials."""

import pytest
from analysis.recordings import judge
from analysis.samples import write_sweep
from ansible_collections.suribench.lab.analysis.suribench import load, summarize
from ansible_collections.suribench.lab.analysis.suribench.limits import name_limit
from ansible_collections.suribench.lab.analysis.suribench.record import Thread
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.stages import stage_shares
from simulated_sensor import Sensor


@pytest.mark.parametrize(
    ("name", "kind", "evidence"),
    [
        ("limit-cpu", "cpu", "The CPU time went to detection"),
        ("limit-one-flow", "one_flow", "100% busy, and the others 0%"),
        ("limit-bursts", "bursts", "Each ring holds 162 packets"),
        ("limit-disk", "disk", "waited for the disk"),
        ("limit-memcap", "memcap", "flow.get_used"),
        ("overloaded", "cpu", "busy"),
    ],
)
def test_each_real_limit_is_named_with_a_closed_ledger(recorded, name, kind, evidence):
    trial = judge(recorded(name))
    assert (trial.status, trial.measures["unaccounted"]) == ("ok", 0)
    assert name_limit(trial).kind == kind and evidence in name_limit(trial).evidence


def test_a_loss_free_trial_has_no_limit(recorded):
    assert name_limit(judge(recorded("clean"))) is None


def lossy(threads=None, upstream=False, **measures):
    """A third is lost."""
    trial = Sensor(20_000).probe("full", 30_000, 10)
    trial.probe, trial.threads = {}, threads or trial.threads
    if upstream:
        trial.measures.update(lost_upstream=trial.measures["dropped"], dropped=0)
        trial.upstream_losses = {"eth1/rx_missed_errors": 1}
    trial.measures.update(measures)
    return trial


def busy(**percents):
    return [Thread(name.replace("_", "#"), cpu_percent=share, busy_percent=share) for name, share in percents.items()]


@pytest.mark.parametrize(
    ("trial", "kind"),
    [
        (lossy(busy(W_1=100, W_2=90)), "cpu"),
        (lossy(busy(W_1=100, W_2=20, W_3=30)), "one_flow"),
        # A large flow that moves from worker to worker.
        (lossy(busy(W_1=55, W_2=55)), "one_flow"),
        (lossy(busy(RX_1=100, W_1=40, W_2=30)), "cpu"),
        (lossy(busy(W_1=30), upstream=True, busiest_percent=30, softirq_percent=95), "softirq"),
        (lossy(busy(W_1=30), upstream=True, busiest_percent=30), "before_capture"),
        (lossy(busy(W_1=30), busiest_percent=30, disk_wait_percent=65), "disk"),
        (lossy(busy(W_1=98), disk_wait_percent=2), "cpu"),
        (lossy(busy(W_1=30), busiest_percent=30, ring_packets=100_000), "waiting"),
        # An overload fills the memcap with streams that have gaps.
        (lossy(memcap_hits=5), "cpu"),
    ],
)
def test_the_causes_are_told_apart(trial, kind):
    assert name_limit(trial).kind == kind


def test_a_short_backlog_behind_idle_threads_blames_nothing():
    trial = Sensor(20_000).probe("full", 2000, 10)
    trial.shortfalls, trial.measures["drain_s"] = ["backlog"], 0.3
    assert name_limit(trial) is None


def test_a_sweep_that_loses_packets_has_the_limit_and_a_next_step(tmp_path):
    kept_up = Sensor(20_000).probe("full", 5000, 10)
    kept_up.probe = {}
    folder = write_sweep(tmp_path, [({"pps": 5000}, [kept_up]), ({"pps": 30_000}, [lossy()])])
    (row,) = load(folder).findings.query("kind.str.startswith('limit')").to_dict("records")
    assert (row["kind"], row["cell"]) == ("limit_cpu", "pps=30000")
    assert row["next_step"] in " ".join(summarize(folder).split())


@pytest.mark.parametrize(
    ("library", "function", "stage"),
    [
        ("libhs.so.5.4.2", "", "detection"),
        ("", "", "detection"),
        ("libhtp.so.2", "", "application layer"),
        ("libc.so.6", "", "other"),
        ("kernel", "", "kernel"),
        ("suricata", "PacketAlertFinalize", "detection"),
        ("suricata", "PacketReinit", "decoding"),
        ("suricata", "StreamTcpPacket", "streams"),
        ("suricata", "rs_dns_parse_request", "application layer"),
        ("suricata", "rs_dns_log_json_query", "output"),
        ("suricata", "_ZN8suricata11jsonbuilder11JsonBuilder10set_string17h0E", "output"),
        ("suricata", "AFPGetLinkType", "capture"),
    ],
)
def test_a_function_counts_for_its_stage(library, function, stage):
    assert stage_shares([(library, function, 100)]) == {stage: 100}


def test_too_few_samples_give_no_split():
    assert stage_shares([("kernel", "", 99)]) == {}
