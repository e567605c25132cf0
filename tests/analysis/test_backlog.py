"""Engines that lose nothing only because a large ring holds what they cannot take in time."""

import pytest
from analysis.samples import trial, write_sweep
from ansible_collections.suribench.lab.analysis.suribench import compare, load, summarize


def draining(seconds, cpu):
    """Six trials of 10 s of traffic."""
    costs = [dict.fromkeys(("cpu_percent", "setup_cpu_percent"), cpu + n / 10) for n in range(6)]
    shortfalls = ["backlog"] if seconds else []
    return [trial(shortfalls=shortfalls, traffic_s=10, drain_s=seconds, **cost) for cost in costs]


def test_the_shorter_backlog_ranks_first_though_it_takes_more_cpu(tmp_path):
    cells = [
        ({"capture_threads": n}, draining(*costs)) for n, costs in {1: (20, 100), 2: (5, 200), 4: (0, 300)}.items()
    ]
    summary = load(write_sweep(tmp_path / "all", cells)).summary
    assert list(summary["rank"]) == [3, 2, 1]
    assert list(summary["thread_speedup"]) == [1, 2, 3]
    assert list(summary["thread_speedup_capped"]) == [False, False, True]
    assert "capture_threads=1 has 15 s more backlog" in summarize(write_sweep(tmp_path / "two", cells[:2]))


def test_cpu_decides_between_like_backlogs(tmp_path):
    cells = [
        ({"setup": "a"}, draining(5, 200)),
        ({"setup": "b"}, draining(5.1, 100)),
        ({"setup": "c"}, draining(0, 90)),
    ]
    assert list(load(write_sweep(tmp_path, cells)).summary["rank"]) == [3, 2, 1]


def test_a_setup_that_takes_twice_as_long_is_compared_only_per_packet(tmp_path):
    write_sweep(tmp_path, [({"setup": "bare"}, draining(0, 100)), ({"setup": "vm"}, draining(10, 100))])
    assert load(tmp_path).summary["over_bare_cpu_points"].isna().all()
    assert "a backlog of 10 s against bare's 0, +100% CPU per packet" in summarize(tmp_path)


@pytest.mark.parametrize(("seconds", "cpu", "outcome"), [(8, 100, 1), (2, 100, 0), (2, 150, 1), (0, 120, 0)])
def test_a_longer_backlog_is_a_regression_and_the_cpu_that_ends_one_is_not(tmp_path, seconds, cpu, outcome):
    before = write_sweep(tmp_path / "a", [({}, draining(2, 100))])
    assert compare(before, write_sweep(tmp_path / "b", [({}, draining(seconds, cpu))])).outcome == outcome
