"""Starting the lab and provisioning its bare hosts, as the fixture `making` saw it."""

import json
import re

import pytest

pytestmark = pytest.mark.shares_machine

HOSTS = ("receiver", "sender")


def test_of_two_runs_that_start_one_lab_the_second_waits_for_the_first(making):
    assert sorted("Boot the hosts" in run.output for run in making.starts) == [False, True]


def test_check_mode_changes_nothing_on_bare_hosts(making):
    assert "tcpreplay" not in making.bare["sender"]
    run = making.check_mode.succeeded()
    assert run.changes("receiver") and run.changes("sender")
    assert making.after_check_mode == making.bare


def test_check_tells_what_bare_hosts_can_run(making):
    """The test above shows that it changed nothing."""
    assert "ethtool" not in making.bare["receiver"]
    output = making.first_check.succeeded().output
    verdicts = {name: verdict for verdict, name in re.findall(r"^    (\S+) +(\w+)  ", output, re.MULTILINE)}
    assert {"none": "yes", "bypass": "yes", "septun2": "NO", "bare": "yes", "docker": "yes"}.items() <= verdicts.items()
    assert "its NIC has no RSS (rx0, driver veth)" in " ".join(output.split())


def test_a_saved_check_names_no_host(making):
    saved = making.bare_file.read_text()
    private = making.lab.ssh("receiver", "cat /etc/machine-id /sys/class/net/rx0/address; ls /sys/class/net").split()
    assert "veth" in saved and [word for word in private if word in saved and word != "lo"] == []


def test_a_second_run_changes_nothing(making):
    assert making.second_run.succeeded().changes("localhost", *HOSTS) == 0


def test_provisioning_starts_no_sensor_and_quiets_the_cable(making):
    assert making.running == []
    assert "suricata" not in making.enabled_units
    assert making.ipv6_disabled == "1"
    assert "tcp-segmentation-offload: off" in making.sender_offloads


def test_the_hosts_have_no_route_out(lab):
    assert [lab.ssh(host, "ip -4 route show table all default; ip -6 route show default") for host in HOSTS] == ["", ""]


def test_check_names_drift_and_provision_mends_it(lab, making, tmp_path):
    lab.play("playbooks/check.yml", save=tmp_path / "provisioned.json").succeeded()
    without_ethtool, with_it = (
        [
            (nic["driver"], nic["abilities"])
            for host in json.loads(file.read_text())["hosts"]
            for nic in host["host"]["nics"]
        ]
        for file in (making.bare_file, tmp_path / "provisioned.json")
    )
    assert without_ethtool == with_it
    lab.ssh("receiver", "ethtool -K rx0 gro on")
    assert "gro" in lab.play("playbooks/check.yml").error
    assert lab.play("playbooks/provision.yml").succeeded().changes("receiver")
    assert "generic-receive-offload: off" in lab.ssh("receiver", "ethtool -k rx0")
