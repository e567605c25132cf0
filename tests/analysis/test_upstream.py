from ansible_collections.suribench.lab.analysis.suribench.record import Trial
from ansible_collections.suribench.lab.plugins.plugin_utils.judge.upstream import add_upstream


def counted(decoded=0, **after):
    trial = Trial("x", {}, measures={"sent": 1000, "decoded": decoded})
    names = {"softnet": "softnet/dropped"}
    after = {names.get(name, f"rx0/{name}"): 50 + count for name, count in after.items()}
    add_upstream(trial, dict.fromkeys(after, 50), after)
    return trial


def test_a_full_backlog_counts_once():
    trial = counted(rx_packets=1000, rx_dropped=30, softnet=20)
    assert trial.upstream_losses == {"rx0/rx_dropped": 10, "softnet/dropped": 20}
    assert (trial.measures["lost_upstream"], trial.measures["foreign"]) == (30, 0)


def test_another_interfaces_backlog_does_not_count():
    assert counted(rx_packets=1000, rx_dropped=0, softnet=20).measures["lost_upstream"] == 0


def test_foreign_frames_do_not_hide_frames_that_the_nic_missed():
    trial = counted(rx_packets=907, rx_missed_errors=100, tx_packets=2)
    assert (trial.measures["lost_upstream"], trial.measures["foreign"]) == (100, 9)


def test_a_lost_foreign_frame_is_not_our_loss():
    trial = counted(decoded=1000, rx_packets=1001, rx_dropped=1)
    assert (trial.measures["lost_upstream"], trial.measures["foreign"]) == (0, 1)


def test_the_ledger_follows_packets_through_a_macvtap_and_a_guest():
    trial = Trial("x", {}, measures={"sent": 1000, "decoded": 500, "dropped": 100})
    guest = {"guest/rx0/rx_packets": 607, "guest/rx0/rx_dropped": 7, "guest/softnet/dropped": 7}
    after = {"rx0/rx_packets": 1000, "macvtap0/queue_full": 393, **guest}
    add_upstream(trial, dict.fromkeys(after, 0), after)
    assert trial.upstream_losses == {"macvtap0/queue_full": 393, "guest/rx0/rx_dropped": 7}
    assert trial.measures["foreign"] == 0


def test_the_receivers_answers_to_iperf_are_not_foreign():
    trial = Trial("x", {}, measures={"sent": 1000, "decoded": 1000})
    after = {"rx0/rx_packets": 603, "rx0/tx_packets": 400}
    add_upstream(trial, dict.fromkeys(after, 0), after, answers=400)
    assert trial.measures["foreign"] == 3


def test_xdp_drops_of_two_interfaces_are_no_loss():
    trial = Trial("x", {}, measures={"sent": 1000, "decoded": 600, "bypassed": 400})
    after = {"rx0/rx_packets": 500, "rx1/rx_packets": 500, "rx0/rx_dropped": 150 - 400, "rx1/rx_dropped": 250}
    add_upstream(trial, dict.fromkeys(after, 0), after)
    assert (trial.measures["lost_upstream"], trial.upstream_losses) == (0, {})
