"""Each test finds the receiver provisioned, and leaves it so. A sweep runs once, however many tests read it."""

import pytest
from labs import ROOT, Lab
from vagrant_receiver import KEY, describe, drivers_key

# These flows take about 120 MiB. A cgroup with a swappiness of 0 never swaps.
LIMITED = "pps: 500, duration: 2, tuning: none, memory: 64m, config.flow: {prealloc: 400k, memcap: 1g}"
# On a slow machine an emulated receiver falls behind even at this rate, so its ring holds the whole trace.
# A block closes after 10 ms however empty it is, so that takes many small ones.
WHOLE = "pps: 1000, config.af-packet: {ring-size: 40k, block-size: 32768}"
TUNINGS_AND_LIMITS = f"""
repetitions: 1
matrix:
  include:
    - {{{WHOLE}, tuning: septun2, xdp: driver}}
    - {{{WHOLE}, tuning: septun2, xdp: soft}}
    - {{{WHOLE}, tuning: septun2, xdp: none, rss_key: driver}}
    - {{{WHOLE}, tuning: cpumap}}
    - {{{WHOLE}, tuning: septun1}}
    - {{{WHOLE}, tuning: balanced, capture_threads: 2}}
    - {{{WHOLE}, tuning: none, capture_threads: 2}}
    - {{setup: bare, swappiness: 0, {LIMITED}}}
    - {{setup: docker, swappiness: 0, {LIMITED}}}
    - {{setup: docker_macvtap, swappiness: 100, cpus: 1-2, {LIMITED}}}
"""


@pytest.fixture(scope="session")
def lab():
    """The Vagrant lab, which `make test-vagrant` starts afresh. A kernel argument makes provisioning reboot."""
    balanced = {"cluster_type": "cluster_ebpf", "ebpf_filter": "bypass_filter.bpf"}
    variables = {
        "tuning_profiles": {"balanced": balanced},
        "receiver_tuning": "septun2",
        "receiver_kernel_arguments": ["audit=0"],
        "kernel_reboot_timeout": 300,
    }
    return Lab("vagrant", ROOT / "inventory/vagrant", "vagrant-receiver", "vagrant-sender", variables)


@pytest.fixture(scope="session")
def as_found(lab):
    """The receiver before provisioning. An earlier run of some of the tests may have left it provisioned."""
    if "audit=0" in describe(lab)["command line"]:
        lab.play("playbooks/restore.yml").succeeded()
    return describe(lab)


@pytest.fixture(scope="session")
def provisioned(lab, as_found):
    """The receiver after provisioning."""
    lab.play("playbooks/provision.yml").succeeded()
    return describe(lab)


@pytest.fixture(scope="session")
def run(lab, provisioned, tmp_path_factory):
    """One sweep for test_septun.py and test_limits.py, and the receiver just after it."""
    run = lab.sweep(tmp_path_factory.mktemp("tunings"), TUNINGS_AND_LIMITS).succeeded()
    run.seen.update(receiver=describe(lab), key=lab.ssh(lab.receiver, KEY), drivers_key=drivers_key(lab))
    return run
