"""Bare metal, Docker, Docker with macvtap, and a VM."""

import json

import pytest
from labs import wait_for

pytestmark = pytest.mark.big_lab

MATRIX = """
repetitions: 1
matrix:
  setup: [bare, docker, docker_macvtap, vm]
  pps: 1000
  duration: 3
  include:
    - {setup: vm, pps: 40k, duration: 1, memory: 512m, cpus: 0}
"""
SETUPS = ("bare", "docker", "docker_macvtap", "vm")
RUNTIMES = ("dockerd", "containerd", "libvirtd", "qemu-system", "Suricata-Main", "sleep")
NETWORK = "ip -brief link | cut -d' ' -f1; cat /proc/sys/net/ipv4/ip_forward /proc/net/ip_tables_names 2>/dev/null; :"


def leftovers(lab):
    processes = lab.processes("receiver")
    links = lab.ssh("receiver", "ls /sys/class/net /dev | grep -E '^(suribench|tap[0-9])'", check=False).split()
    return [name for name in processes if name.startswith(RUNTIMES)] + links


@pytest.fixture(scope="session")
def run(lab, tmp_path_factory):
    """The sweep is killed with a guest running, and then left to finish."""
    folder = tmp_path_factory.mktemp("setups")
    (folder / "matrix.yml").write_text(MATRIX)
    variables = {"matrix": folder / "matrix.yml", "results": folder / "results"}
    # As a Docker of the host's own would have.
    lab.ssh("receiver", "ip link add docker0 type bridge")
    network = lab.ssh("receiver", NETWORK)
    process = lab.start("sweep.yml", **variables)
    lab.ssh("receiver", "timeout 280 sh -c 'until ls /run/suribench | grep -q receiver.qemu; do sleep 0.1; done'")
    process.kill()
    process.wait()
    assert "suribench-tap0" in leftovers(lab) and any(name.startswith("qemu") for name in leftovers(lab))

    run = lab.play("sweep.yml", **variables).succeeded()
    assert leftovers(lab) == []
    assert lab.ssh("receiver", NETWORK) == network
    lab.ssh("receiver", "ip link delete docker0")
    run.seen["services"] = lab.ssh("receiver", "systemctl is-enabled docker docker.socket containerd", check=False)
    return run


def test_installing_docker_enables_no_service(run):
    assert run.seen["services"].split() == ["disabled"] * 3


def test_every_setup_decodes_and_alerts_alike(run):
    for setup in SETUPS:
        (row,) = run.valid(setup=setup, pps=1000)
        assert (row["sent"], row["decoded"], row["unaccounted"], row["foreign"]) == (3000, 3000, 0, 0)
        assert row["alerts"] == run.valid(setup="bare")[0]["alerts"] > 0


def test_the_provenance_proves_one_build_rules_and_configuration(run):
    cells = {row["trial"].partition("-")[0] for row in run.valid(pps=1000)}
    found = [entry for entry in run.sweep["provenance"]["ran"] if cells & set(entry["cells"])]
    assert {cell for entry in found for cell in entry["cells"]} >= cells
    assert len({(entry["binary"], entry["libraries"], entry["rules"], entry["config"]) for entry in found}) == 1
    assert found[0]["binary"] == run.sweep["provenance"]["suricata"]["package"]["sha256"]
    assert {row["accelerator"] for row in run.valid(setup="vm")} <= {"kvm", "emulation"}


def test_what_an_overloaded_guest_never_sees_is_lost_upstream(run):
    (row,) = run.valid(setup="vm", pps=40000)
    if row["accelerator"] == "emulation":
        assert row["lost_upstream"] > 0
    assert row["unaccounted"] == 0
    assert row["loss_percent"] == pytest.approx(100 * (row["dropped"] + row["lost_upstream"]) / row["sent"], abs=0.01)


def test_runtimes_and_the_guest_are_monitored_on_one_axis(run):
    bare, docker, vm = (run.valid(setup=setup, pps=1000)[0] for setup in ("bare", "docker", "vm"))
    assert bare["runtime_memory_mib"] == 0 < docker["runtime_memory_mib"]
    assert vm["memory_mib"] < vm["guest_memory_mib"] < vm["runtime_memory_mib"]
    series = run.record(vm)["series"]
    inside, outside = series["guest_memory_mib"]["seconds"], series["runtime_memory_mib"]["seconds"]
    assert (inside[0], inside[-1]) == pytest.approx((outside[0], outside[-1]), abs=0.5)
    assert "over bare metal" in (run.results / "report.html").read_text()


@pytest.mark.shares_machine
def test_a_container_is_gone_after_the_run_that_follows_a_killed_one(lab, tmp_path):
    (tmp_path / "matrix.yml").write_text("repetitions: 1\nmatrix: {setup: docker_macvtap, pps: 1000, duration: 20}")
    process = lab.start("sweep.yml", matrix=tmp_path / "matrix.yml", results=tmp_path / "results")
    wait_for(lambda: lab.running("receiver") and "suribench-tap0" in leftovers(lab))
    process.kill()
    process.wait()
    assert {"dockerd", "sleep"} <= set(leftovers(lab))
    refused = lab.sweep(tmp_path, "matrix: {swappiness: 5}", results=tmp_path / "other")
    assert "swappiness would change the machine" in refused.error
    assert leftovers(lab) == []


@pytest.mark.shares_machine
def test_cpuid_and_rdtsc_are_timed_in_each_setup(lab, tmp_path):
    lab.play("playbooks/rdtsc.yml", results=tmp_path).succeeded()
    cells = json.loads((tmp_path / "rdtsc-receiver.json").read_text())["cells"]
    assert [cell["cell"].split()[0] for cell in cells] == [f"setup={setup}" for setup in SETUPS]
    for cell in cells:
        assert 0 < cell["median_ns"]["rdtsc"] < cell["median_ns"]["pair"]
        assert "spectre_v2" in cell["mitigations"]
    assert "hypervisor" in cells[-1]["virtualization"]["cpu_flags"]
    assert leftovers(lab) == []
