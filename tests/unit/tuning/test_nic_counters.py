"""Each driver's losses reach the ledger, under the right name."""

import time
from types import SimpleNamespace

import pytest
from ansible_collections.suribench.lab.analysis.suribench.record import Trial
from ansible_collections.suribench.lab.plugins.module_utils.generators import cable
from ansible_collections.suribench.lab.plugins.module_utils.host_tuning import apply_host
from ansible_collections.suribench.lab.plugins.module_utils.trial import nic_counters
from ansible_collections.suribench.lab.plugins.plugin_utils.judge.upstream import add_upstream


@pytest.mark.parametrize(
    ("driver", "listed", "sysfs", "counter"),
    [
        ("i40e", {"rx_dropped": 0, "port.rx_dropped": 100}, {}, "port.rx_dropped"),
        ("i40e", {"veb.rx_discards": 5, "port.rx_discards": 100}, {}, "port.rx_discards"),
        ("i40e", {"rx_dropped": 100, "port.rx_dropped": 0}, {"rx_dropped": 100}, "rx_dropped_by_nic"),
        ("i40e", {"rx_dropped": 0, "rx_missed_errors": 100}, {"rx_missed_errors": 100}, "rx_missed_errors"),
        ("ice", {"rx_dropped": 100, "rx_dropped.nic": 0}, {"rx_dropped": 100}, "rx_dropped_by_nic"),
        ("ice", {"rx_dropped": 0, "rx_dropped.nic": 100}, {"rx_missed_errors": 100}, "rx_missed_errors"),
        ("mlx5_core", {"rx_out_of_buffer": 100}, {"rx_dropped": 100}, "rx_dropped_by_nic"),
        ("mlx5_core", {"rx_out_of_buffer": 100}, {"rx_missed_errors": 100}, "rx_missed_errors"),
        ("bnxt_en", {"[0]: rx_discards": 0, "rx_stat_discard": 100}, {}, "rx_stat_discard"),
    ],
)
def test_frames_that_the_nic_lost_are_counted_once_and_hide_no_foreign_ones(machine, driver, listed, sysfs, counter):
    host = machine("2 vCPUs", driver)

    def read(listed, sysfs):
        host.nics["eth1"].statistics = listed
        for name in nic_counters.COMMON:
            host.put(f"/sys/class/net/eth1/statistics/{name}", sysfs.get(name, 0))
        return nic_counters.read_counters(["eth1"])

    host.put("/proc/net/softnet_stat", "00000000 00000000")
    trial = Trial("x", {}, measures={"sent": 1000, "decoded": 900})
    add_upstream(trial, read(dict.fromkeys(listed, 0), {}), read(listed, {"rx_packets": 907, **sysfs}))
    assert (trial.upstream_losses, trial.measures["foreign"]) == ({f"eth1/{counter}": 100}, 7)


@pytest.mark.parametrize(("driver", "lag_s"), [("bnxt_en", 2.25), ("i40e", 0), ("veth", 0)])
def test_the_drain_outlasts_counters_that_the_card_writes_once_a_second(machine, monkeypatch, driver, lag_s):
    machine("2 vCPUs", driver)
    clock = SimpleNamespace(now=time.monotonic())
    monkeypatch.setattr(cable, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(cable, "listen_on", lambda interfaces: [])
    engine = {"interfaces": ["eth1"], "programs": [], "quiet_s": 0.04}
    is_quiet = cable.Quiet(SimpleNamespace(pid=0, is_alive=lambda: True), engine)
    clock.now += lag_s - 0.01
    assert not is_quiet()
    clock.now += 0.06
    assert is_quiet()
    slept = []
    monkeypatch.setattr(nic_counters, "time", SimpleNamespace(sleep=slept.append))
    nic_counters.await_counters(["eth1"])
    assert slept == [lag_s]
    assert apply_host({"nics": [{"name": "eth1"}]})["counters_lag"] == bool(lag_s)
