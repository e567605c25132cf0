from pathlib import Path

import pytest
import yaml
from ansible_collections.suribench.lab.plugins.module_utils import boot_tuning
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.host_tuning import apply_host, drift, restore_host
from ansible_collections.suribench.lab.plugins.module_utils.nic import read_nic, wanted_nic
from ansible_collections.suribench.lab.plugins.module_utils.settings import system
from ansible_collections.suribench.lab.plugins.module_utils.settings.cpu import wanted_kernel
from ansible_collections.suribench.lab.plugins.module_utils.settings.knob import ORIGINALS
from ansible_collections.suribench.lab.plugins.modules.host_tuning import check
from ansible_collections.suribench.lab.plugins.plugin_utils.tuning.plan import plan_tuning

TEST_NIC_TASKS = Path(__file__).parents[3] / "roles/test_nic/tasks/main.yml"


def wanted(host, profile="septun2", **overrides):
    return plan_tuning(profile, overrides, host.describe()).host


def everything(host):
    return read_nic("eth1"), host.nics["eth1"].affinities(), wanted_kernel({}).actual


def run_role_test_nic(mtu=None):
    options = yaml.safe_load(TEST_NIC_TASKS.read_text())[0]["suribench.lab.nic"]
    return wanted_nic({**options, "name": "eth1", "mtu": mtu}).apply().as_result()


@pytest.mark.parametrize(
    ("driver", "key_bytes", "queues"),
    [("ixgbe", 40, 14), ("i40e", 52, 14), ("ice", 52, 14), ("mlx5_core", 40, 14), ("virtio_net", 40, 4)],
)
def test_septun2_on_each_driver(machine, driver, key_bytes, queues):
    host = machine(driver=driver)
    nic, found, goal = host.nics["eth1"], everything(host), wanted(host)
    assert apply_host(goal)["changed"]
    assert (nic.key == ":".join(["6d:5a"] * (key_bytes // 2))) == (driver != "mlx5_core")
    assert (nic.queues, nic.spread(), nic.adaptive) == (queues, queues, True)
    assert nic.usecs == {"ixgbe": 1, "mlx5_core": 50}.get(driver, 100)
    assert sorted(map(int, nic.affinities())) == [*range(1, 8), *range(9, 16)][:queues]
    assert set(nic.fields.values()) == {"sdfn"}
    assert host.irqbalance == {"ActiveState": "inactive", "UnitFileState": "disabled"}
    assert system.read(system.path("/sys/devices/system/cpu/cpu3/cpuidle/state4/disable")) == "1"
    host.changes.clear()
    renewed = [("ethtool", "-X", "eth1", "hkey", nic.key)] * (driver == "virtio_net")
    assert (apply_host(goal)["changed"], host.changes, drift(goal)) == (False, renewed, [])
    assert wanted(host) == goal
    restore_host()
    assert everything(host) == found
    assert not list(system.path(ORIGINALS).iterdir())


def test_igb_takes_cpumap(machine):
    host = machine(driver="igb")
    apply_host(wanted(host, "cpumap"))
    assert host.nics["eth1"].affinities() == ["1"]


def test_one_profile_leaves_nothing_for_the_next(machine):
    host = machine()
    plain = plan_tuning("none", {}, host.describe())
    apply_host(plain.host)
    untuned = everything(host)
    for profile in ("septun2", "cpumap", "septun2", "septun1"):
        apply_host(wanted(host, profile))
    assert plan_tuning("none", {}, host.describe()).factors == plain.factors
    assert drift(plain.host)
    apply_host(plain.host)
    assert everything(host) == untuned


def test_the_drivers_key_comes_back(machine):
    host = machine()
    key = host.nics["eth1"].key
    apply_host(wanted(host))
    apply_host(wanted(host, rss_key="driver"))
    assert host.nics["eth1"].key == key


def test_a_symmetric_key_is_not_passed_off_as_the_drivers(machine):
    host = machine()
    host.nics["eth1"].key = ":".join(["6d:5a"] * 20)
    with pytest.raises(HostError, match="driver's key is unknown"):
        apply_host(wanted(host, rss_key="driver"))


def test_queues_shrink_below_a_table_set_by_hand(machine):
    host = machine()
    host.nics["eth1"].table_by_hand = 8
    apply_host(wanted(host, "septun1"))
    assert host.nics["eth1"].queues == 1
    restore_host()
    assert host.nics["eth1"].spread() == 8


def test_drift_names_key_and_irq_and_apply_mends_both(machine):
    host = machine()
    nic, goal = host.nics["eth1"], wanted(host)
    apply_host(goal)
    nic.key = nic.key.replace("6d", "00", 1)
    nic.affinity_file(3).write_text("0")
    assert [row["setting"] for row in drift(goal)] == ["eth1 rss_key", "eth1 irq.queue3"]
    report = check(goal, persist=False)["report"]
    assert "DRIFT eth1 irq.queue3: wanted 5, actual 0" in report
    assert "ok    host governor (16 settings): wanted performance, actual performance" in report
    assert list(apply_host(goal)["diff"]["after"]) == ["eth1 rss_key", "eth1 irq.queue3"]
    assert drift(goal) == []


def test_check_mode_predicts_and_touches_nothing(machine):
    host = machine()
    host.nics["eth1"].set_queues(2)
    found = everything(host)
    assert apply_host(wanted(host), check_mode=True)["diff"]["after"]["eth1 queues.combined"] == 14
    assert (everything(host), host.changes, system.path(ORIGINALS).exists()) == (found, [], False)


def test_an_essential_setting_that_is_silently_ignored_fails(machine):
    host = machine()
    host.nics["eth1"].ignored = {"-X"}
    with pytest.raises(HostError, match="eth1 rss_key cannot be 6d:5a"):
        apply_host(wanted(host))


def test_optional_settings_that_are_refused_are_reported_and_are_no_drift(machine):
    host = machine()
    nic, goal = host.nics["eth1"], wanted(host)
    nic.ignored, nic.fixed = {"-N", "-G"}, {"rx"}
    result = apply_host(goal)
    assert "eth1 hash_fields.udp4 cannot be sdfn: it reads sd" in result["not_applied"]
    assert "eth1 offloads.rx cannot be False: it is fixed" in result["not_applied"]
    assert result["nic_ring"] == 1024
    host.changes.clear()
    assert (apply_host(goal)["not_applied"], host.changes) == (result["not_applied"], [])
    assert (drift(goal), apply_host(goal)["changed"], apply_host(goal, check_mode=True)["changed"]) == (
        [],
        False,
        False,
    )
    nic.usecs = 3
    assert [row["setting"] for row in drift(goal)] == ["eth1 coalescing.rx-usecs"]


def test_merging_frames_is_never_optional(machine):
    machine().nics["eth1"].fixed = {"lro"}
    with pytest.raises(HostError, match=r"offloads\.lro"):
        run_role_test_nic()


def test_virtio_queues_added_by_xdp_get_no_traffic(machine):
    host = machine("2 vCPUs", "virtio_net")
    nic, goal = host.nics["eth1"], wanted(host)
    apply_host(goal)
    nic.set_queues(4)
    nic.xdp = True
    apply_host(goal)
    assert (nic.spread(), nic.affinities()[:2], drift(goal)) == (2, ["1", "0"], [])


def test_the_two_roles_do_not_undo_each_other(machine):
    host = machine()
    run_role_test_nic(mtu=3000)
    assert not apply_host(wanted(host, "none"))["changed"]
    apply_host(wanted(host))
    assert not run_role_test_nic(mtu=3000)["changed"]
    assert run_role_test_nic()["diff"]["after"] == {"eth1 mtu": 1500}


def test_a_container_refuses_kernel_wide_settings(machine):
    host = machine()
    goal = wanted(host)
    host.container = True
    for refused in (goal, {"nics": [], "swappiness": 0}):
        with pytest.raises(HostError, match="is a container"):
            apply_host(refused)
    assert host.changes == []


def test_isolation_that_is_not_booted_is_listed(machine):
    host = machine()
    assert "has not booted" in apply_host(wanted(host))["not_applied"][-1]
    host.put("/proc/cmdline", " ".join(wanted(host)["kernel_args"]))
    assert apply_host(wanted(host))["not_applied"] == []


def test_a_host_without_ethtool_is_described_and_is_not_clean(machine):
    host = machine()
    host.programs = set()
    assert (read_nic("eth1")["driver"], read_nic("eth1")["mtu"]) == ("ixgbe", 1500)
    apply_host(wanted(host, "none"))
    assert [row["setting"] for row in drift(wanted(host, "none"))] == ["host ethtool"]


def test_the_boot_unit_applies_the_profile_to_the_same_device_only(machine, monkeypatch):
    host = machine()
    goal = wanted(host)
    boot_tuning.install(goal)
    assert (boot_tuning.state(goal), boot_tuning.state(wanted(host, "none"))) == ("installed", "outdated")
    boot_tuning.apply_saved()
    assert drift(goal) == []
    system.path("/sys/class/net/eth1/device").unlink()
    monkeypatch.setattr(boot_tuning, "_DRIVER_WAIT_S", 0)
    with pytest.raises(HostError, match="not the device"):
        boot_tuning.apply_saved()
    boot_tuning.remove()
    assert boot_tuning.state(goal) == "absent"
