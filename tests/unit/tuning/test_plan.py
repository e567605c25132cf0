import pytest
from ansible_collections.suribench.lab.plugins.filter.oldest_kernel import oldest_kernel
from ansible_collections.suribench.lab.plugins.filter.tuning_refusal import tuning_refusal
from ansible_collections.suribench.lab.plugins.module_utils.cpu_lists import parse_cpu_list as cpus
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.tuning.plan import plan_tuning
from fake_host import MACHINES

XEONS = "2 x E5-2697 v3"


def plan(host, profile="septun2", own=None, **overrides):
    return plan_tuning(profile, overrides, host.describe(), own)


def test_two_xeons_keep_each_nic_on_its_node(machine):
    tuned = plan(machine(XEONS, "i40e", nodes=(1, 0)))
    assert tuned.engine.workers == {"eth1": cpus("16-27,44-55"), "eth2": cpus("2-13,30-41")}
    assert [sorted(nic["irq_cpus"]) for nic in tuned.host["nics"]] == list(tuned.engine.workers.values())
    assert tuned.engine.management == cpus("0-1,14-15,28-29,42-43")
    assert tuned.kernel_args[0] == "isolcpus=2-13,16-27,30-41,44-55"
    assert tuned.not_applied == []


def test_ixgbe_gets_sixteen_queues_on_as_many_whole_cores_as_there_are(machine):
    tuned = plan(machine(XEONS, "ixgbe"))
    assert tuned.factors["rss_queues"] == tuned.factors["capture_threads"] == 16
    assert tuned.engine.workers["eth1"] == cpus("2-13,30-33")


def test_e5_2680_gets_the_guides_fourteen_queues_and_rings(machine):
    tuned = plan(machine("E5-2680"))
    assert tuned.factors == {
        "xdp": "driver",
        "cluster_type": "cluster_qm",
        "rss_key": "symmetric",
        "rss_queues": 14,
        "nic_ring": 512,
        "capture_threads": 14,
    }
    assert tuned.engine.workers["eth1"] == cpus("1-7,9-15")
    assert tuned.engine.config["af-packet.ring-size"] == 200000


def test_epyc_has_irqs_beside_the_nic_and_workers_elsewhere(machine):
    host = machine("EPYC 7401")
    tuned = plan(host)
    assert tuned.host["nics"][0]["irq_cpus"] == cpus("1-5,25-29")
    assert tuned.engine.workers["eth1"] == cpus("7-11,13-17,19-23,31-35,37-41,43-47")
    assert tuned.factors["cluster_type"] == "cluster_flow"
    assert plan(host, cluster_type="cluster_qm").factors["capture_threads"] == 10


def test_two_nics_on_one_node_split_its_cores(machine):
    assert plan(machine(nodes=(0, -1))).engine.workers == {"eth1": cpus("1-3,9-11"), "eth2": cpus("4-6,12-14")}


def test_septun1_gives_the_irq_a_whole_core(machine):
    tuned = plan(machine(), "septun1")
    assert (tuned.host["nics"][0]["queues"], tuned.host["nics"][0]["irq_cpus"]) == (1, [1])
    assert tuned.engine.workers["eth1"] == cpus("2-7,10-15")
    assert (tuned.engine.xdp, tuned.engine.bypass) == ("none", False)


@pytest.mark.parametrize("model", MACHINES)
def test_cpumap_feeds_every_worker_from_its_own_cpu(machine, model):
    engine = plan(machine(model, "igb"), "cpumap").engine
    workers = engine.workers["eth1"]
    assert len(workers) >= 2
    assert [cpu % len(workers) for cpu in workers] == list(range(len(workers)))
    assert engine.cpu_redirect["eth1"] == sorted(workers)


@pytest.mark.parametrize("profile", ["septun1", "septun2", "cpumap"])
@pytest.mark.parametrize(("model", "workers"), [("2 vCPUs", [0, 1]), ("3 vCPUs", [1, 2])])
def test_a_small_guest_still_has_two_workers(machine, profile, model, workers):
    tuned = plan(machine(model, "virtio_net"), profile)
    assert sorted(tuned.engine.workers["eth1"]) == workers
    assert any("housekeeping" in note for note in tuned.not_applied) == (0 in workers)
    assert any("governor" in note for note in tuned.not_applied)
    assert (tuned.kernel_args, tuned.factors["nic_ring"]) == ([], 256)


def test_memory_is_the_guides_on_its_machine_and_fits_a_guest(machine):
    host = machine(XEONS).describe()
    large = plan_tuning("septun2", {"capture_threads": 14}, host).engine.config
    assert (large["stream.memcap"], large["stream.prealloc-sessions"]) == ("14336mb", 375000)
    small = plan_tuning("septun2", {"capture_threads": 2}, {**host, "memory_mib": 2048}).engine.config
    assert (small["stream.memcap"], small["stream.reassembly.memcap"]) == ("238mb", "341mb")
    assert 2 * small["af-packet.ring-size"] * (780 + 1514) == pytest.approx((2048 << 20) / 10, rel=0.01)


@pytest.mark.parametrize("override", [{"rss_key": "driver"}, {"xdp": "soft"}, {"xdp": "none"}, {"nic_ring": 2048}])
def test_an_override_changes_its_factor_alone(machine, override):
    host = machine()
    assert plan(host, **override).factors == plan(host).factors | override


@pytest.mark.parametrize("override", [{"rss_queues": 4}, {"capture_threads": 4}])
def test_queues_and_threads_follow_each_other_without_a_reboot(machine, override):
    host = machine()
    tuned = plan(host, **override)
    assert (tuned.engine.workers["eth1"], tuned.host["nics"][0]["irq_cpus"]) == ([1, 2, 3, 4], [2, 3, 4, 1])
    assert tuned.kernel_args == plan(host).kernel_args


def test_other_runmodes(machine):
    host = machine()
    autofp = plan(host, runmode="autofp", capture_threads=2).engine
    assert autofp.autofp_workers == cpus("3-7,9-15")
    assert autofp.config["af-packet.tpacket-v3"] is False
    assert plan(host, runmode="single").engine.workers == {"eth1": [1]}


def test_xdp_without_a_profile_still_bypasses(machine):
    engine = plan(machine(), "none", xdp="soft").engine
    assert (engine.bypass, engine.config, engine.workers) == (True, {"stream.bypass": True}, {})


def test_a_users_profile_extends_a_shipped_one(machine):
    own = {
        "mine": {
            "extends": "septun1",
            "cluster_type": "cluster_ebpf",
            "ebpf_filter": "bypass_filter.bpf",
            "nic_ring": "1024",
            "config": {"af-packet.ring-size": 5000},
        }
    }
    tuned = plan(machine(), "mine", own)
    assert (tuned.engine.ebpf_lb, tuned.engine.bypass, tuned.factors["nic_ring"]) == ("lb.bpf", True, 1024)
    assert (tuned.engine.config["af-packet.ring-size"], tuned.engine.config["stream.bypass"]) == (5000, True)


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({}, "no tuning mine. Choose bypass, cpumap, none, septun1, septun2"),
        ({"mine": {"rss_queue": 2}}, "rss_queue"),
        ({"mine": {"rss_queues": 0}}, "1 or more"),
        ({"mine": {"xdp": "native"}}, "none, soft, driver, hw"),
        ({"mine": {"extends": "mine"}}, "extends itself"),
        ({"mine": "septun2"}, "must be a mapping"),
        ({"mine": {"scaled_config": {"flow.memcap": "lots"}}}, "flow.memcap as lots"),
        ({"septun2": {}}, "is built in"),
    ],
)
def test_a_faulty_profile_is_named(machine, own, message):
    with pytest.raises(InputError, match=message):
        plan(machine(), "mine", own)


@pytest.mark.parametrize(
    ("driver", "profile", "overrides", "message"),
    [
        ("igb", "septun2", {}, "key cannot be set"),
        ("ixgbe", "septun2", {"rss_queues": 17}, "at most 16 queues"),
        ("ixgbe", "septun2", {"rss_queues": 2, "capture_threads": 4}, "only 2 of the 4"),
        ("ixgbe", "septun2", {"xdp": "hw"}, "in hardware"),
        ("ixgbe", "septun1", {"cluster_type": "cluster_cpu", "capture_threads": 4}, "only 1 of the 4"),
        ("ixgbe", "cpumap", {"xdp": "none"}, "CPU redirect needs"),
        ("virtio_net", "septun2", {"nic_ring": 512}, "at most 256"),
        ("veth", "none", {"nic_ring": 512}, "cannot be set"),
        ("veth", "none", {"cluster_type": "cluster_qm"}, "no RSS"),
        ("veth", "septun1", {}, "no IRQs"),
    ],
)
def test_what_the_host_lacks_is_named(machine, driver, profile, overrides, message):
    with pytest.raises(InputError, match=message):
        plan(machine(driver=driver), profile, **overrides)


def test_a_container_is_refused_for_its_nic_first(machine):
    host = machine("2 vCPUs", "veth")
    host.container = True
    host.put("/proc/self/status", "CapEff:\t0000000000ffffff")
    assert "because its NIC has no RSS" in tuning_refusal("septun2", host.describe())
    assert "it is a container" in tuning_refusal("septun1", host.describe())
    assert tuning_refusal("none", host.describe()) == ""
    with pytest.raises(InputError, match="CAP_SYS_RESOURCE"):
        plan(host, "none", xdp="soft")


def test_an_old_kernel_is_refused_and_a_newer_one_named(machine):
    host = machine(driver="ice", kernel="5.4.0-216-generic")
    assert [oldest_kernel(name, host.describe()) for name in ("septun1", "septun2")] == ["", "5.5"]
    with pytest.raises(InputError, match=r"needs Linux 5\.5"):
        plan(host)
    assert plan(host, xdp="soft").engine.xdp == "soft"


def test_jumbo_frames_rule_out_driver_mode(machine):
    host = machine()
    host.nics["eth1"].mtu = 9000
    with pytest.raises(InputError, match="too large for XDP"):
        plan(host)
