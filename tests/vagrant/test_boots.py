"""Kernels, kernel arguments and reboots between trials, in one sweep of four reboots on the default box."""

import re

import pytest
import yaml
from labs import ROOT
from vagrant_receiver import describe

BOOTS = "journalctl --list-boots --quiet | wc -l"
ON, OFF = "mitigations=auto", "mitigations=off"
SURVEY = "to see what its NICs can do"


@pytest.fixture(scope="session")
def second_kernel(lab, provisioned):
    releases = lab.ssh(lab.receiver, "ls /boot | sed -n s/^vmlinuz-//p").split()
    if not (others := [release for release in releases if [release] != provisioned["kernel"]]):
        pytest.skip("this box has one kernel")
    return others[0]


@pytest.fixture(scope="session")
def run(lab, second_kernel, tmp_path_factory):
    """The shipped matrix. One cell runs on the second kernel, at two rates; the other contradicts its profile."""
    matrix = yaml.safe_load((ROOT / "files/matrices/mitigations.yml").read_text())
    # Before Linux 5.18, virtio lacks the RSS that the receiver's own tuning needs.
    second = {"kernel_args": OFF, "kernel": second_kernel[:-3], "reset": "reboot", "tuning": "none"}
    matrix["matrix"]["include"] = [second, {**second, "pps": 1600}, {"kernel_args": ON, "tuning": "bold"}]
    matrix["matrix"].update(pps=1500, duration=2)
    matrix["repetitions"] = 1
    profiles = {"bold": {"kernel_args": ["nosoftlockup", OFF]}}
    before = int(lab.ssh(lab.receiver, BOOTS))
    run = lab.sweep(tmp_path_factory.mktemp("boots"), yaml.safe_dump(matrix), tuning_profiles=profiles).succeeded()
    run.seen.update(boots=int(lab.ssh(lab.receiver, BOOTS)) - before, receiver=describe(lab))
    return run


def test_a_sweep_finds_provisioning_done(run):
    provisioning, *rest = re.split(f"{SURVEY}|Results in", run.output)
    assert rest and not re.search("Apply the tuning|Reboot|Install", provisioning)


def test_every_boot_measures_with_a_closed_ledger(run):
    ledgers = sorted((row["sent"], row["unaccounted"], row["alerts"] > 0) for row in run.valid())
    assert ledgers == [(3000, 0, True), (3000, 0, True), (3200, 0, True)]


def test_the_provenance_has_each_cells_kernel_and_its_own_view_of_the_mitigations(run, provisioned, second_kernel):
    arguments = {cell["id"]: cell["factors"]["kernel_args"] for cell in run.sweep["cells"]}
    ran = {arguments[cell]: entry for entry in run.sweep["provenance"]["ran"] for cell in entry["cells"]}
    assert [ran[ON]["kernel"], ran[OFF]["kernel"]] == [*provisioned["kernel"], second_kernel]
    assert "nosoftlockup" in ran[ON]["kernel_args"]
    assert ran[OFF]["mitigations"]["spectre_v1"].startswith("Vulnerable")
    assert ran[ON]["mitigations"]["spectre_v1"].startswith("Mitigation")


def test_a_kernel_named_by_its_start_is_recorded_in_full(run, second_kernel):
    assert {row["kernel"] for row in run.valid(kernel_args=OFF)} == {second_kernel}


def test_a_reset_reboots_once_a_trial_and_the_receiver_ends_as_it_was(run, provisioned, second_kernel):
    # A kernel of another series is booted beforehand, and then the host's own again.
    is_other_series = second_kernel.split(".")[:2] != provisioned["kernel"][0].split(".")[:2]
    assert run.seen["boots"] == len(run.trials) + 1 + 2 * is_other_series
    assert run.seen["receiver"] == provisioned
