"""The configuration that the one template gives each release."""

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.base import parse_config
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.tree import get


def only(design):
    (cell,) = design.cells.values()
    return cell


def config(design):
    (text,) = design.configs.values()
    return parse_config(text, "the cell")


@pytest.mark.parametrize(
    ("version", "worker_set", "shape", "mmap"),
    [
        ("3.0.1", "detect-cpu-set", list, "yes"),
        ("3.2.1", "worker-cpu-set", list, "yes"),
        ("4.1.9", "worker-cpu-set", list, "yes"),
        ("6.0.20", "worker-cpu-set", list, "yes"),
        ("7.0.10", "worker-cpu-set", list, None),
        ("8.0.4", "worker-cpu-set", dict, None),
    ],
)
def test_each_release_gets_its_own_spelling(design, version, worker_set, shape, mmap):
    tree = config(design(version, "tuning: pinned, capture_threads: 3"))
    assert isinstance(get(tree, "threading.cpu-affinity"), shape)
    workers = get(tree, f"threading.cpu-affinity.{worker_set}")
    assert (workers["threads"], len(workers["cpu"])) == ("3", 3)
    assert (tree["af-packet"][0]["threads"], tree["af-packet"][0].get("use-mmap")) == ("3", mmap)


def test_3_0_gets_af_packet_entries_that_begin_with_the_interface(design, tmp_path):
    (tmp_path / "own.yaml").write_text(
        "vars: {address-groups: {HOME_NET: any}}\naf-packet: [{interface: eth0, threads: auto, ring-size: 4096}]"
    )
    (entry,) = config(design("3.0.1", "base_config: own.yaml, rules: builtin"))["af-packet"]
    assert (next(iter(entry.items())), entry["ring-size"]) == (("interface", "eth1"), "4096")


@pytest.mark.parametrize(("version", "is_list"), [("4.1.9", True), ("6.0.20", True), ("7.0.10", False)])
def test_the_redirect_cpus_are_a_list_until_suricata_has_dotted_keys(design, version, is_list):
    fitted = design(version, "tuning: cpumap, capture_threads: 2")
    (entry,), cpus = config(fitted)["af-packet"], list(map(str, only(fitted).engine["cpu_redirect"]["eth1"]))
    found = [value for key, value in entry.items() if key.startswith("xdp-cpu-redirect")]
    assert len(cpus) == 2 and found == ([cpus] if is_list else ["yes", *cpus])


@pytest.mark.parametrize(
    ("version", "factors", "message"),
    [
        ("3.0.1", "tuning: septun1", "lacks the setting af-packet"),
        ("7.0.10", "tuning: pasted", "would forward the replay"),
        ("7.0.10", "tuning: bold", "allow_reboot"),
        ("3.2.1", "tuning: bypass", "lacks the setting app-layer.protocols.tls.encryption-handling"),
        ("3.2.1", "tuning: septun2, xdp: none", "lacks the setting stream.reassembly.segment-prealloc"),
        ("3.2.1", "tuning: septun1, xdp: driver", "lacks the setting xdp-mode"),
        ("7.0.10", "config.af-packet.use-mmap: no", "no longer has the setting af-packet.use-mmap"),
        ("4.1.9", "runmode: autofp, capture_threads: 4, worker_threads: 2", "cannot have more capture_threads"),
        ("7.0.10", "runmode: autofp, config.af-packet.tpacket-v3: yes", "runmode workers only"),
        ("7.0.10", "xdp: soft, cluster_type: ebpf", "beside the load balancer"),
        ("7.0.10", "tuning: septun2, config.threading.set-cpu-affinity: no", "contradicts tuning"),
    ],
)
def test_what_a_release_cannot_do_is_refused_by_name(design, version, factors, message):
    with pytest.raises(InputError, match=message):
        design(version, factors)


def test_open_factors_are_labelled_with_the_values_in_force(design):
    (cell,) = design("8.0.4", "tuning: septun2, include: [{xdp: driver}, {rss_key: symmetric}]").cells.values()
    assert {"cluster_type": "cluster_qm", "capture_threads": 14, "xdp": "driver"}.items() <= cell.factors.items()


def booted_with(*ours):
    return ["ro", f"suribench.arguments={len(ours)}", *ours]


# As provisioned for two test interfaces: more CPUs than a sweep on the first one needs.
WIDE_ISOLATION = ["isolcpus=1-15", "nohz_full=1-15", "rcu_nocbs=1-15", "irqaffinity=0"]


@pytest.mark.parametrize(
    ("reboot", "host", "isolcpus"),
    [
        (True, {}, ["isolcpus=1-7,9-15"]),
        (False, {}, []),
        (True, {"grub": False}, []),
        (True, {"kernel_args": ["isolcpus=3"]}, []),
        (False, {"kernel_args": booted_with(*WIDE_ISOLATION)}, ["isolcpus=1-15"]),
    ],
)
def test_cpus_are_isolated_where_the_host_can_boot_so(design, reboot, host, isolcpus):
    assert only(design("8.0.4", "tuning: septun2", reboot, **host)).engine["kernel_args"][:1] == isolcpus


@pytest.mark.parametrize("ours", [WIDE_ISOLATION, ["mitigations=off"]])
def test_a_cell_never_runs_on_another_profiles_arguments(design, ours):
    assert only(design("8.0.4", "tuning: none", True, kernel_args=booted_with(*ours))).engine["kernel_args"] == []
    with pytest.raises(InputError, match="allow_reboot"):
        design("8.0.4", "tuning: none", kernel_args=booted_with(*ours))


def test_an_added_cell_joins_a_new_design_and_changes_no_finished_one(design, grow):
    before = design("8.0.4", "pps: 1k, capture_threads: 2")
    (typed,), first = (cell.factors for cell in before.plan.matrix.cells), only(before)
    wanted = typed | {"config.af-packet.ring-size": 9000}
    after = grow(before, wanted, typed)
    added = after.cell_with(wanted)
    assert list(after.cells.values()) == [first, added] and only(before) is first and len(before.configs) == 1
    assert "ring-size: 9000" in after.configs[added.engine["config"]]
    assert {added.engine["config_test"], first.engine["config_test"]} <= after.tests.keys()


def test_an_added_cell_is_read_as_one_of_the_file_would_be(design, grow, tmp_path):
    (tmp_path / "mine.yaml").write_text("%YAML 1.1\n---\nvars: {}\noutputs: []\nmax-pending-packets: 12345\n")
    before = design("8.0.4", "pps: 1k")
    typed = before.plan.matrix.cells[0].factors
    own, single = typed | {"base_config": "mine.yaml"}, typed | {"runmode": "Single"}
    after = grow(before, own, single)
    assert "12345" in after.configs[after.cell_with(own).engine["config"]] and not before.plan.matrix.sensors
    assert after.cell_with(single).factors["capture_threads"] == 1
    for wrong, message in (({"ring_size": 4096}, "is no factor"), ({"runmode": "worker"}, "cannot be 'worker'")):
        with pytest.raises(InputError, match=message):
            grow(before, typed | wrong)
