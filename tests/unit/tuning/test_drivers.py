"""What real drivers and machines do differently, as their sources have it."""

import pytest
from ansible_collections.suribench.lab.plugins.filter.oldest_kernel import oldest_kernel
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.host_tuning import apply_host, drift, restore_host
from ansible_collections.suribench.lab.plugins.module_utils.nic import wanted_nic
from ansible_collections.suribench.lab.plugins.module_utils.settings import system
from ansible_collections.suribench.lab.plugins.module_utils.settings.cpu import wanted_kernel
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.tuning.plan import plan_tuning
from fake_host import socket_of

SYMMETRIC = "6d:5a:6d:5a"


def plan(host, profile="septun2", own=None, **overrides):
    return plan_tuning(profile, overrides, host.describe(), own)


def tune(host, profile="septun2", **overrides):
    """Apply a profile, and return the notes on the NIC."""
    goal = plan(host, profile, **overrides).host
    notes = apply_host(goal)["not_applied"]
    assert drift(goal) == []
    return [note for note in notes if not note.startswith("kernel arguments")]


def test_ice_changes_its_queues_although_irdma_is_bound(machine):
    host = machine(driver="ice")
    nic = host.nics["eth1"]
    nic.bind_rdma()
    assert tune(host, "septun1") == []
    assert (nic.queues, nic.rdma_link().exists()) == (1, True)
    restore_host()
    assert (nic.queues, nic.rdma_link().exists()) == (16, True)


def test_irdma_comes_back_after_a_run_that_died_while_it_was_unbound(machine, monkeypatch):
    host = machine(driver="ice")
    nic = host.nics["eth1"]
    nic.bind_rdma()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(nic, "set_queues", lambda count: count / 0)
        tune(host, "septun1")
    assert not nic.rdma_link().exists()
    restore_host()
    assert nic.rdma_link().exists()


@pytest.mark.parametrize(
    ("driver", "kernel", "name"),
    [
        *(("bnxt_en", "6.9.0", name) for name in ("eth1", "ens1f0np10", "eno12399np0", "enp65s0f0np0", "x" * 15)),
        ("bnxt_en", "6.12.0", "enp65s0f0np0"),
        ("mlx5_core", "6.5.0", "eth1"),
    ],
)
def test_each_queues_irq_is_found_whatever_the_driver_calls_it(machine, driver, kernel, name):
    host = machine(nodes=(), kernel=kernel)
    nic = host.add_nic(name, driver)
    tune(host)
    assert nic.affinities() == [str(cpu) for cpu in plan(host).host["nics"][0]["irq_cpus"]]
    assert len(set(nic.affinities())) == 14


def test_irqs_with_cut_names_go_by_their_vectors_and_not_their_numbers(machine):
    host = machine("3 vCPUs", nodes=(), kernel="6.9.0")
    host.add_nic("enp65s0f0np0", "bnxt_en")
    host.put("/sys/kernel/irq/100/hwirq", 7)
    assert host.describe()["nics"][0]["queue_irqs"] == [101, 102, 100]


def test_a_key_that_is_shown_and_cannot_be_set_is_refused_at_planning(machine):
    host = machine(driver="bnxt_en", kernel="6.8.0")
    with pytest.raises(InputError, match=r"key cannot be set.*cpumap"):
        plan(host)
    for profile, overrides in (("septun2", {"rss_key": "driver"}), ("cpumap", {}), ("none", {})):
        assert tune(host, profile, **overrides) == []


@pytest.mark.parametrize("taint", ["", "OE"])
def test_describing_an_old_bnxt_writes_nothing_to_it(machine, taint):
    host = machine(driver="bnxt_en", kernel="6.8.0")
    host.put("/sys/module/bnxt_en/taint", taint)
    host.nics["eth1"].change = lambda *words: pytest.fail(f"it tried ethtool {words}")
    assert bool(host.describe()["nics"][0]["abilities"]["rss_key_bytes"]) == bool(taint)


def test_a_bnxt_from_outside_the_kernel_gets_its_chance(machine):
    host = machine(driver="bnxt_en", kernel="6.8.0")
    host.put("/sys/module/bnxt_en/taint", "OE")
    host.nics["eth1"].has_random_key = lambda: False
    tune(host)
    assert host.nics["eth1"].key.startswith(SYMMETRIC)


def test_a_refused_key_breaks_no_later_run(machine):
    host = machine(driver="bnxt_en", kernel="6.8.0")
    with pytest.raises(HostError, match="rss_key cannot be 6d:5a"):
        wanted_nic({"name": "eth1", "queues": 4, "rss_key": "symmetric"}).apply()
    assert tune(host, "none") == []
    assert host.nics["eth1"].queues == 16


def test_ixgbe_shows_its_pause_only_once_the_link_is_back(machine):
    host = machine()
    assert tune(host, "none") == []
    assert not any(host.nics["eth1"].pause.values())
    restore_host()
    assert all(host.nics["eth1"].pause.values())


@pytest.mark.parametrize("driver", ["i40e", "ice"])
def test_pause_goes_off_where_its_negotiation_follows_the_link(machine, driver):
    host = machine(driver=driver)
    nic = host.nics["eth1"]
    nic.pause["autoneg"] = False
    assert tune(host, "none") == []
    nic.pause["autoneg"] = True
    assert drift(plan(host, "none").host) == []
    restore_host()
    assert tune(host, "none") == []
    assert (nic.pause["rx"], nic.pause["tx"]) == (False, False)


def test_pause_goes_off_on_any_driver_that_keeps_negotiating(machine):
    host = machine(driver="igb")
    host.nics["eth1"].refused = {"autoneg"}
    (note,) = tune(host, "none")
    assert "pause.autoneg" in note
    assert host.nics["eth1"].pause == {"autoneg": True, "rx": False, "tx": False}


@pytest.mark.parametrize(
    ("driver", "kernel", "shown", "keeps_its_key"),
    [
        ("mlx5_core", "6.1.0", "", True),
        ("mlx5_core", "6.12.0", "symmetric-xor: off\n symmetric-or-xor: off", True),
        ("mlx5_core", "6.17.0", "symmetric-xor: off\n symmetric-or-xor: on", True),
        ("mlx5_core", "6.17.0", "symmetric-xor: off\n symmetric-or-xor: off", False),
        ("ice", "6.12.0", "symmetric-xor: on", True),
        ("ice", "6.12.0", "symmetric-xor: off", False),
    ],
)
def test_a_nic_that_is_symmetric_by_itself_keeps_its_key(machine, driver, kernel, shown, keeps_its_key):
    host = machine(driver=driver, kernel=kernel)
    nic = host.nics["eth1"]
    nic.transformation, key = f"RSS input transformation:\n {shown}\n" * bool(shown), nic.key
    assert plan(host, "none").factors["rss_key"] == ("symmetric" if keeps_its_key else "driver")
    tune(host)
    assert nic.key == key if keeps_its_key else nic.key.startswith(SYMMETRIC)
    assert any("any key" in note for note in plan(host, rss_key="driver").not_applied) == keeps_its_key


@pytest.mark.parametrize("kernel", ["6.1.0", "6.12.0"])
def test_virtio_gets_its_key_again_whenever_its_queues_were_set(machine, kernel):
    host = machine("3 vCPUs", "virtio_net", kernel=kernel)
    nic = host.nics["eth1"]
    tune(host)
    tune(host, rss_queues=1)
    tune(host)
    assert nic.steers
    # XDP attaches, and detaches.
    nic.table_by_hand = 2
    for queues in (5, 2):
        nic.set_queues(queues)
        nic.xdp = queues > 2
        tune(host)
        assert nic.steers


@pytest.mark.parametrize(("driver", "profile"), [("ixgbe", "septun2"), ("igb", "cpumap"), ("mlx5_core", "septun2")])
def test_adaptive_coalescing_stays_adaptive(machine, driver, profile):
    host = machine(driver=driver)
    assert tune(host, profile) == []
    assert host.nics["eth1"].adaptive


def test_mlx5_gets_back_the_fixed_interval_that_adapting_reset(machine):
    host = machine(driver="mlx5_core")
    nic = host.nics["eth1"]
    nic.adaptive, nic.usecs = False, 20
    assert tune(host) == tune(host) == []
    assert restore_host()["not_restored"] == []
    assert (nic.adaptive, nic.usecs) == (False, 20)


def test_a_fixed_interval_needs_no_switch_on_ixgbe(machine):
    nic = machine().nics["eth1"]
    wanted_nic({"name": "eth1", "coalescing": {"adaptive": False, "usecs": 20}}).apply()
    assert (nic.adaptive, nic.usecs) == (False, 20)


def test_ixgbe_has_xdp_for_so_many_possible_cpus_only(machine):
    host = machine(kernel="5.15.0")
    assert plan(host).engine.xdp == "driver"
    host.put("/sys/devices/system/cpu/possible", "0-127")
    assert oldest_kernel("septun2", host.describe()) == "5.16"
    host.put("/sys/devices/system/cpu/possible", "0-239")
    with pytest.raises(InputError, match=r"240.*xdp: soft.*nr_cpus=16"):
        plan(host)
    assert plan(host, xdp="soft").engine.xdp == "soft"


@pytest.mark.parametrize(("driver", "largest"), [("i40e", 3046), ("ice", 3046), ("mlx5_core", 3498)])
def test_each_driver_has_its_own_largest_mtu_under_xdp(machine, driver, largest):
    host = machine(driver=driver)
    host.nics["eth1"].mtu = largest
    assert plan(host).engine.xdp == "driver"
    host.nics["eth1"].mtu += 1
    with pytest.raises(InputError, match=f"too large for XDP. Lower it to {largest}"):
        plan(host)


def test_a_kernel_that_cannot_hold_the_filters_cpu_map_is_refused(machine):
    host = machine("2 vCPUs", "virtio_net")
    host.put("/sys/devices/system/cpu/kernel_max", 255)
    assert plan(host).engine.xdp == "driver"
    host.put("/sys/devices/system/cpu/kernel_max", 63)
    with pytest.raises(InputError, match="built for 64 CPUs"):
        plan(host)


@pytest.mark.parametrize("overrides", [{}, {"capture_threads": 1}, {"rss_queues": 6, "capture_threads": 4}])
def test_under_cluster_qm_each_irq_is_beside_the_worker_that_gets_its_packets(machine, overrides):
    host = machine(driver="i40e")
    tune(host, **overrides)
    nic, workers = host.nics["eth1"], plan(host, **overrides).engine.workers["eth1"]
    assert nic.affinities() == [str(workers[socket_of(queue, len(workers))]) for queue in range(nic.queues)]


def test_i40e_gets_no_more_queues_than_it_spreads_over(machine):
    host = machine("2 x Xeon 8380", "i40e")
    assert plan(host).factors["rss_queues"] == 64


def test_two_amd_sockets_keep_the_workers_and_cpumap_on_the_nics(machine):
    host = machine("2 x EPYC 7763", "ice", nodes=(1,))
    near = {cpu["id"] for cpu in host.describe()["cpus"] if cpu["node"] == 1}
    for profile, cluster_type in (("septun2", "cluster_qm"), ("cpumap", "cluster_cpu")):
        tuned = plan(host, profile)
        assert tuned.factors["cluster_type"] == cluster_type
        assert len(tuned.engine.workers["eth1"]) > 50 and set(tuned.engine.workers["eth1"]) <= near


@pytest.mark.parametrize(
    ("model", "allowed"), [("E5-2680", "0-3"), ("2 x E5-2697 v3", "0-3"), ("2 x Xeon 8380", "0-2")]
)
def test_c6_is_off_whatever_its_number(machine, model, allowed):
    tune(machine(model), "septun1")
    assert wanted_kernel({}).actual["cstates.cpu5"] == allowed


def test_a_profile_may_still_name_an_idle_state_by_its_number(machine):
    host = machine()
    apply_host(plan(host, "mine", {"mine": {"extends": "septun1", "max_cstate": "1"}}).host)
    assert wanted_kernel({}).actual["cstates.cpu5"] == "0-1"
    with pytest.raises(InputError, match="max_cstate"):
        plan(host, "mine", {"mine": {"max_cstate": "C3"}})


def test_ubuntus_service_does_not_take_the_governor_back_at_boot(machine):
    host = machine()
    host.services["ondemand"] = service = {"UnitFileState": "enabled"}
    host.put("/lib/systemd/system/ondemand.service", "")
    tune(host)
    assert service["UnitFileState"] == "disabled"
    tune(host, "none")
    assert service["UnitFileState"] == "enabled"
    assert system.read(system.path("/sys/devices/system/cpu/cpufreq/policy0/scaling_governor")) == "powersave"
