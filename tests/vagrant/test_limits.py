"""Limits that take a kernel of the receiver's own."""

import pytest


@pytest.mark.parametrize("setup", ["bare", "docker"])
def test_an_engine_killed_for_memory_is_a_result_and_is_not_retried(run, setup):
    (row,) = [row for row in run.trials if (row["setup"], row["pps"]) == (setup, 500)]
    assert row["status"] == "failed" and "ran out of memory at the limit of 64m" in row["reason"]


def test_with_swap_the_engine_lives_within_the_same_limit(run):
    (row,) = run.valid(setup="docker_macvtap")
    assert (row["unaccounted"], row["capture_threads"]) == (0, 2)
    assert row["memory_mib"] < 100
    assert run.seen["receiver"]["swappiness"] == ["60"]


def test_docker_changes_no_firewall_and_leaves_no_bridge(run, lab):
    assert lab.ssh(
        lab.receiver, "iptables-save | grep -c '^-A'; ls /sys/class/net | grep -c docker", check=False
    ).split() == ["0", "0"]
