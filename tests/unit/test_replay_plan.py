import dataclasses

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.replay import plan_replay
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.trace import prepare_trace
from packet_samples import ethernet, ip, pcap

DEFAULTS = {"load": 1, "flows": "distinct", "rate": ("pps", 1000), "loops": None, "duration": None}


def plan(trace, **factors):
    return plan_replay(trace, **{**DEFAULTS, **factors})


@pytest.fixture(scope="module")
def builtin(tmp_path_factory):
    return prepare_trace(None, tmp_path_factory.mktemp("cache"))


@pytest.fixture
def trace_of(tmp_path):
    """Four frames of 100, 200, 300 and 400 bytes."""

    def prepare(times=(0, 100_000, 200_000, 1_000_000)):
        frames = [ethernet(ip(data=bytes(size - 42))) for size in (100, 200, 300, 400)]
        (tmp_path / "trace").write_bytes(pcap(frames, times))
        return prepare_trace(tmp_path / "trace", tmp_path / "cache")

    return prepare


def test_each_replay_and_loop_has_a_copy_of_its_own(builtin):
    result = plan(builtin, load=3, loops=2)
    assert [(replay["first_copy"], replay["copy_step"]) for replay in result.replays] == [(0, 3), (1, 3), (2, 3)]
    assert (result.copies, result.replays[2]["args"], result.replays[2]["packets"]) == (6, ["--pps=1000"], 40_000)
    assert (result.packets, result.bytes, result.seconds, result.wanted_pps) == (120_000, 6 * builtin.bytes, 40, 3000)
    assert (result.canaries, result.canaries_at_most, result.flows_reused) == (240, 240, False)


def test_shared_flows_have_no_known_alert_count(builtin):
    result = plan(builtin, load=2, loops=3, flows="shared")
    assert [(replay["first_copy"], replay["copy_step"]) for replay in result.replays] == [(0, 0)] * 2
    assert (result.copies, result.packets, result.canaries, result.flows_reused) == (1, 120_000, None, True)
    assert plan(builtin, flows="shared").canaries == 40


def test_a_long_fast_replay_reuses_no_flow(builtin):
    result = plan(builtin, load=4, rate=("pps", 400_000), duration=600)
    assert (result.copies, result.canaries, result.flows_reused) == (48_000, 40 * 48_000, False)


def test_a_pass_that_is_only_begun_needs_a_copy_too(builtin):
    assert [plan(builtin, load=2, duration=seconds).copies for seconds in (20, 20.001)] == [2, 4]


def test_only_finished_canary_flows_must_be_found(builtin):
    trace = dataclasses.replace(builtin, canary_spans=[[100, 200]])
    for packets, expected in ((99, (1, 1)), (100, (1, 2)), (199, (1, 2)), (200, (2, 2))):
        result = plan(trace, duration=(20_000 + packets) / 1000)
        assert (result.canaries, result.canaries_at_most) == expected


@pytest.mark.parametrize(
    ("rate", "duration", "expected"),
    [
        (("pps", 4), 2.5, (10, 2300, 2.5)),
        (("mbps", 0.008), 2.4, (10, 2300, 2.3)),
        (("multiplier", 2), 1.25, (11, 2600, 1.1)),
        (("multiplier", 1), 2, (8, 2000, 2)),
    ],
)
def test_a_duration_becomes_a_packet_limit(trace_of, rate, duration, expected):
    result = plan(trace_of(), rate=rate, duration=duration)
    assert (result.packets, result.bytes, result.seconds) == pytest.approx(expected)
    (replay,) = result.replays
    assert (replay["pace"], replay["args"], replay["packets"]) == (rate[0], [f"--{rate[0]}={rate[1]}"], expected[0])
    assert result.canaries is None


def test_evenly_spaced_packets_are_sent_at_a_fixed_rate(builtin):
    replay = plan(builtin, rate=("multiplier", 3)).replays[0]
    assert (replay["pace"], replay["args"], replay["timer"]) == ("pps", ["--pps=15000.0"], "nano")


def test_only_a_fast_replay_by_timestamps_spins(trace_of):
    assert [plan(trace_of(), rate=("multiplier", speed)).replays[0]["timer"] for speed in (1, 1000)] == ["nano", "gtod"]


@pytest.mark.parametrize(("times", "cause"), [((0, 1, 2, 10**13), "gap of 116 days"), ((5, 5, 5, 5), "same timestamp")])
def test_useless_timestamps_need_a_fixed_rate(trace_of, times, cause):
    with pytest.raises(InputError, match=cause):
        plan(trace_of(times), rate=("multiplier", 1))
    assert plan(trace_of(times)).packets == 4


def test_a_duration_that_sends_nothing_is_refused(trace_of):
    with pytest.raises(InputError, match="Raise the duration"):
        plan(trace_of(), duration=0.0001)
