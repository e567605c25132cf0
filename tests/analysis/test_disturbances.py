import pytest
from suribench.recorded.faults import disturbance

START = {"carrier_changes": {"rx0": "2", "rx1": "4"}}


@pytest.mark.parametrize(
    ("stop", "drained", "free_mib", "cause"),
    [
        (START, {"paused": True}, 900, "stopped by a signal"),
        ({"carrier_changes": {"rx0": "2", "rx1": "6"}}, {}, 900, "link of rx1 went down"),
        (START, {}, 0, "disk was full"),
    ],
)
def test_the_cause_is_named(stop, drained, free_mib, cause):
    assert cause in disturbance(START, stop, drained, {}, [{"disk_free_mib": 900}, {"disk_free_mib": free_mib}])


def test_a_paused_sender_would_catch_up_in_a_burst():
    assert "sender was stopped" in disturbance(START, START, {}, {"replays": [{"paused": False}, {"paused": True}]}, [])


def test_a_quiet_trial_has_none():
    assert (
        disturbance(
            START,
            START,
            {"paused": False},
            {"replays": [{"paused": False}]},
            [{"disk_free_mib": 1}, {"disk_free_mib": None}],
        )
        is None
    )
