import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.judge.faults import disturbance

START = {"carrier_changes": {"rx0": "2", "rx1": "4"}}


@pytest.mark.parametrize(
    ("stop", "free_mib", "cause"),
    [({"carrier_changes": {"rx0": "2", "rx1": "6"}}, 900, "link of rx1 went down"), (START, 0, "disk was full")],
)
def test_the_cause_is_named(stop, free_mib, cause):
    assert cause in disturbance(START, stop, {}, [{"disk_free_mib": 900}, {"disk_free_mib": free_mib}])


def test_a_paused_sender_would_catch_up_in_a_burst():
    assert "sender was stopped" in disturbance(START, START, {"replays": [{"paused": False}, {"paused": True}]}, [])


def test_a_quiet_trial_has_none():
    samples = [{"disk_free_mib": 1}, {"disk_free_mib": None}]
    assert disturbance(START, START, {"replays": [{"paused": False}]}, samples) is None
