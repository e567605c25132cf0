"""Setups, limits and generators, as a cell's engine and traffic get them."""

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.design.supplies import supplies
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError

ABLE = {"kvm": True, "cgroup_controllers": ["memory", "cpuset"]}


def engines(design, factors, **host):
    return [cell.engine for cell in design("8.0.4", factors, **ABLE | host).cells.values()]


def test_every_setup_has_the_same_configuration_file(design):
    bare, docker, macvtap, vm = engines(design, "setup: [bare, docker, docker_macvtap, vm], cpus: 2-5")
    assert bare["config"] == docker["config"] == macvtap["config"] == vm["config"]
    assert [engine["capture_threads"] for engine in (bare, docker, macvtap, vm)] == [4] * 4
    assert macvtap["overrides"] == {"af-packet.0.interface": macvtap["macvtaps"][0]}
    assert int(float(vm["overrides"]["threading.detect-thread-ratio"]) * 4) == 4
    assert (vm["guest"]["cpus"], docker["macvtaps"]) == ([2, 3, 4, 5], [])


@pytest.mark.parametrize(("kvm", "accelerator"), [(True, "kvm"), (False, "emulation")])
def test_a_guest_is_labelled_with_its_accelerator_and_memory(design, kvm, accelerator):
    (cell,) = design("8.0.4", "setup: vm", **ABLE | {"kvm": kvm}).cells.values()
    assert (cell.engine["guest"]["accelerator"], cell.factors["memory"]) == (accelerator, "2g")


def test_spellings_of_one_limit_are_one_cell(design):
    (engine,) = engines(design, "setup: vm, memory: [none, 2048 MB]")
    assert engine["guest"]["memory_mib"] == 2048


@pytest.mark.parametrize(
    ("factors", "host", "message"),
    [
        ("memory: 1g", {"cgroup_controllers": []}, "cannot enforce memory: 1g for setup bare"),
        ("setup: docker, cpus: 0-1", {"cgroup_controllers": ["memory"]}, "cannot enforce cpus: 0-1"),
        ("swappiness: 0", {"is_container": True}, "swappiness would change the machine"),
        ("swappiness: 5", {"cgroup_swappiness": True}, "override the sysctl"),
        ("generator: iperf_udp, xdp: soft", {}, "cut the generator's own connections off"),
        ("cpus: 0-99", {}, "names a CPU that the receiver lacks"),
        ("memory: 4000g", {}, "takes a memory from 8m to"),
        ("setup: vm, memory: 64m", {}, "takes a memory from 192m to"),
        ("setup: vm, tuning: pinned", {}, "does not listen on the receiver's NIC"),
        ("setup: docker_macvtap, xdp: soft", {}, "does not listen on the receiver's NIC"),
        ("tuning: pinned, cpus: 0-1", {}, "does not allow"),
        ("nics: 3", {}, "nics: 3 needs as many cables"),
        ("generator: iperf_udp, packet_size: 9000", {}, "needs an MTU of 8986"),
        ("generator: iperf_tcp, setup: vm", {}, "cannot answer through the passthrough macvtap"),
        ("generator: iperf_tcp, loops: 2", {}, "Give its cells duration"),
        ("generator: offline, pps: 100, duration: 1", {}, "too fast to be timed"),
        ("memory: 512", {}, "with a unit"),
        ("cpus: 3-1", {}, "numbers of the CPUs"),
    ],
)
def test_what_cannot_be_in_force_is_refused_before_the_sweep(design, factors, host, message):
    with pytest.raises(InputError, match=message):
        engines(design, factors, **host)


def test_a_guest_needs_no_controller_for_its_limits(design):
    (engine,) = engines(design, "setup: vm, memory: 512m, cpus: 0", cgroup_controllers=[])
    assert (engine["guest"]["memory_mib"], engine["guest"]["cpus"]) == (512, [0])


def test_swappiness_0_is_a_value(design):
    assert [e["host"].get("swappiness") for e in engines(design, "swappiness: [default, 0]")] == [None, 0]


def test_offline_reads_what_the_live_cell_sends_and_ignores_its_rate(design):
    made = design("8.0.4", "generator: [tcpreplay, offline], pps: [10k, 20k], load: 2, loops: 3", **ABLE)
    *live, offline = made.cells.values()
    assert len(live) == 2
    assert offline.traffic["packets"] == live[0].traffic["packets"]
    assert (offline.factors["pps"], offline.factors["runmode"], offline.engine["interfaces"]) == (None, "single", [])
    assert supplies(made)["captures"] == [offline.traffic["file"]]


def test_iperf_takes_mbps_as_frames_on_the_wire(design):
    (cell,) = design("8.0.4", "generator: iperf_udp, mbps: 8, packet_size: 100, load: 3", **ABLE).cells.values()
    assert (cell.traffic["wanted_pps"], cell.factors["trace"], cell.factors["duration"]) == (30_000, None, 10)
