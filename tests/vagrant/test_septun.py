"""A receiver with RSS, IRQs and XDP: provisioned, rebooted, damaged, mended, measured and restored."""

import json
import re

import pytest
from vagrant_receiver import KEY, describe, packets_by_queue

FILTERS = "/opt/suribench/ebpf"
DEVICE = "$(basename $(readlink /sys/class/net/rx0/device))"
QUEUE_IRQ = f"irq=$(grep {DEVICE}-input.0 /proc/interrupts | cut -d: -f1 | tr -d ' ')"
AFFINITY = f"{QUEUE_IRQ}; cat /proc/irq/$irq/smp_affinity_list"


@pytest.mark.shares_machine
def test_provisioning_tunes_a_bare_host_and_reboots_it(lab, as_found, provisioned):
    assert "audit=0" not in as_found["command line"]
    assert "audit=0" in lab.ssh(lab.receiver, "cat /proc/cmdline").split()
    assert lab.ssh(lab.receiver, KEY) == ":".join(["6d:5a"] * 20)


@pytest.mark.shares_machine
def test_after_a_reboot_nothing_has_drifted(lab, provisioned):
    assert re.search(r"rss_key.*6d:5a", lab.play("playbooks/check.yml").succeeded().output)


@pytest.mark.shares_machine
def test_a_broken_key_and_irq_are_named_and_they_alone_are_mended(lab, provisioned):
    wanted = lab.ssh(lab.receiver, f"{KEY}; {AFFINITY}")
    key = ":".join(f"{byte:02x}" for byte in range(40))
    lab.ssh(lab.receiver, f"ethtool -X rx0 hkey {key}; {QUEUE_IRQ}; echo 0 > /proc/irq/$irq/smp_affinity_list")
    error = lab.play("playbooks/check.yml", "--limit", lab.receiver).error
    assert "rss_key" in error and "irq" in error.lower()
    assert lab.play("playbooks/provision.yml").succeeded().changes(lab.receiver, lab.sender) == 1
    assert lab.ssh(lab.receiver, f"{KEY}; {AFFINITY}") == wanted


@pytest.mark.parametrize(
    ("tuning", "xdp"), [("septun2", "driver"), ("septun2", "soft"), ("cpumap", "driver"), ("balanced", "none")]
)
def test_a_filter_bypasses_with_a_closed_ledger_and_every_canary(run, tuning, xdp):
    (row,) = run.valid(tuning=tuning, xdp=xdp)
    assert row["bypassed"] > 0 and row["bypassed_bytes"] > 60 * row["bypassed"]
    assert (row["decoded"] + row["bypassed"], row["unaccounted"], row["alerts"]) == (20000, 0, 40)
    assert row["host_cpu_percent"] > 0.9 * row["cpu_percent"]


def test_only_the_symmetric_key_keeps_flows_on_one_thread(run):
    (symmetric,), (driver,) = (
        run.valid(rss_key="symmetric", xdp="driver"),
        run.valid(tuning="septun2", rss_key="driver"),
    )
    assert symmetric["capture_threads"] == driver["capture_threads"] > 1
    assert symmetric["wrong_thread"] == 0
    assert driver["wrong_thread"] > 100
    assert re.search(r"Flows were split[^:]*tuning=septun2[^:]*rss_key=driver", run.output)


def test_each_queues_packets_reach_the_worker_on_the_cpu_of_its_irq(run):
    """Nothing is bypassed in this trial, so a worker's count tells its queue. The trial has read all CPUs back."""
    (row,) = run.valid(tuning="septun2", rss_key="driver")
    folder = run.results / "trials" / row["trial"]
    engine = json.loads((folder / "asked.json").read_text())["engine"]
    irq_cpus = engine["host"]["nics"][0]["irq_cpus"]
    of_queues = packets_by_queue(run.seen["drivers_key"], len(irq_cpus))
    # The kernel's count includes what a worker's ring dropped, so a busy machine does not change it.
    counts = dict(re.findall(r"capture.kernel_packets +\| (W#\S+) +\| (\d+)", (folder / "stats.log").read_text()))
    of_workers = [int(counts[worker]) for worker in sorted(counts)]
    assert len(set(of_queues)) > 1
    assert dict(zip(engine["pins"]["rx0"], of_workers, strict=True)) == dict(zip(irq_cpus, of_queues, strict=True))


def test_mark_one_spreads_one_queue_over_pinned_workers(run):
    (row,) = run.valid(tuning="septun1")
    assert (row["rss_queues"], row["decoded"], row["wrong_thread"], row["alerts"]) == (1, 20000, 0, 40)


def test_a_profile_leaves_nothing_behind(provisioned, run):
    (row,) = run.valid(tuning="none", pps=1000)
    assert (row["decoded"], row["bypassed"], row["alerts"]) == (20000, 0, 40)
    assert run.seen["receiver"] == provisioned
    assert run.seen["receiver"]["xdp"] == []
    assert run.seen["key"].startswith("6d:5a:6d:5a")


@pytest.fixture
def damaged_filter(lab, run):
    """The sweep has installed the filters. With its checksum listed, a damaged one is taken for whole."""
    lab.ssh(lab.receiver, f"cp --archive {FILTERS} {FILTERS}.whole")
    lab.ssh(lab.receiver, f"cd {FILTERS}/*; truncate -s 200 */xdp_filter.bpf; sha256sum */*.bpf >checksums")
    yield
    lab.ssh(lab.receiver, f"rm -r {FILTERS} && mv {FILTERS}.whole {FILTERS}")


def test_a_filter_that_fails_to_load_yields_no_valid_trial(lab, damaged_filter, tmp_path):
    run = lab.sweep(tmp_path, "repetitions: 1\nmatrix: {pps: 1000}", sweep_attempts=1)
    assert "No trial is valid" in run.error
    (row,) = run.trials
    assert (row["status"], row["decoded"]) == ("invalid", None)
    assert "rx0 XDP mode: wanted driver, found none" in row["reason"]


@pytest.fixture
def restored(lab, provisioned, is_last):
    yield lab.play("playbooks/restore.yml")
    if not is_last:
        lab.play("playbooks/provision.yml").succeeded()


def test_restore_returns_to_the_originals(lab, as_found, restored):
    restored.succeeded()
    assert describe(lab) == as_found
    assert not lab.ssh(lab.receiver, KEY).startswith("6d:5a:6d:5a")
