"""A sender's cores and link, and the faults that are its own."""

from types import SimpleNamespace

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.generators.cores import replay_cpus
from ansible_collections.suribench.lab.plugins.module_utils.settings import system
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.judge import faults
from ansible_collections.suribench.lab.plugins.plugin_utils.judge.judge import joined


@pytest.fixture
def two_sockets(tmp_path, monkeypatch):
    """Cores 0 to 2 and 3 to 5, whose second threads are 6 to 11."""
    monkeypatch.setattr(system, "ROOT", tmp_path)
    files = {"class/net/near/device/local_cpulist": "0-2,6-8", "class/net/far/device/local_cpulist": "3-5,9-11"}
    for cpu in range(12):
        files[f"devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"] = f"{cpu % 6},{cpu % 6 + 6}"
    for name, content in files.items():
        (tmp_path / "sys" / name).parent.mkdir(parents=True)
        (tmp_path / "sys" / name).write_text(f"{content}\n")


@pytest.mark.parametrize(
    ("interface", "allowed", "expected"),
    [
        ("near", range(12), [2, 1, 5, 4, 3, 8, 7, 6, 11, 10, 9]),
        ("far", range(12), [5, 4, 3, 2, 1, 11, 10, 9, 8, 7, 6]),
        ("virtual", range(8), [5, 4, 3, 2, 1, 7, 6]),
        ("near", [0, 3, 7, 9], [7, 3, 9]),
        ("near", [4], [4]),
    ],
)
def test_replays_take_whole_cores_near_the_nic_first(two_sockets, interface, allowed, expected):
    assert replay_cpus(interface, set(allowed)) == expected


@pytest.fixture
def on_gigabit(design):
    def on_gigabit(factors, driver="ixgbe"):
        nics = design("7.0.10", "pps: 1k").hosts.facts["r"]["nics"]
        return design("7.0.10", factors, nics=[{**nic, "speed": 1000, "driver": driver} for nic in nics])

    return on_gigabit


@pytest.mark.parametrize("factors", ["mbps: 1000", "mbps: 250, load: 4", "pps: 160k"])
def test_a_rate_that_the_link_cannot_carry_is_refused(on_gigabit, factors):
    with pytest.raises(InputError, match=r"needs 1,0\d\d Mbit/s on eth1 of r, whose link has 1,000"):
        on_gigabit(factors)


def test_a_rate_that_leaves_room_for_the_gaps_or_has_a_virtual_link_is_not(on_gigabit):
    assert on_gigabit("mbps: 960").cells
    assert on_gigabit("mbps: 5000", driver="veth").cells


@pytest.mark.parametrize(
    ("transmitted", "unaccounted", "upstream", "blamed"),
    [
        (0, 1000, {}, True),
        (999, 1, {}, True),
        (990, 0, {"rx0/rx_dropped": 10}, True),
        (1000, 10, {}, False),
        (900, 0, {"rx0/rx_missed_errors": 10}, False),
    ],
)
def test_the_sender_is_blamed_for_missing_packets_that_never_left(transmitted, unaccounted, upstream, blamed):
    measures = {"sent": 1000, "unaccounted": unaccounted}
    trial = SimpleNamespace(factors={"generator": "tcpreplay"}, measures=measures, upstream_losses=upstream)
    fault = faults.unsent(trial, {"transmitted": transmitted}, answers=0)
    assert f"transmitted {transmitted} of 1,000" in fault if blamed else fault is None


def test_the_link_and_the_count_of_every_sender_matter():
    first = {"signalled": 0, "in_time": True, "replays": [], "transmitted": 600, "lost_links": []}
    assert faults.sender_disturbance(joined(first, first)) is None
    run = joined(first, {**first, "transmitted": 30, "lost_links": ["eth2"]})
    assert run["transmitted"] == 630
    assert "link on eth2 went down" in faults.sender_disturbance(run)
