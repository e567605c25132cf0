"""Each test finds the lab provisioned, and leaves it so. A sweep runs once, however many tests read it."""

from types import SimpleNamespace

import pytest
from labs import ROOT, Lab

HOSTS = ("receiver", "sender")
VARIABLES = {"embedded_lab_name": "test"}
STATE = "dpkg-query -W; ip -o link; ls /opt /var/lib /etc/systemd/system"


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Lost time voids no trial of a test that asks only for counts."""
    VARIABLES.pop("sweep_lost_time_tolerance", None)
    if item.get_closest_marker("shares_machine"):
        VARIABLES["sweep_lost_time_tolerance"] = 1


@pytest.fixture(scope="session")
def making(tmp_path_factory):
    """Make a lab of the tests' own, which leaves the user's alone, and note what can be seen only on the way."""
    lab = Lab("test", ROOT / "inventory", *HOSTS, VARIABLES)
    if lab.access.parent.exists():
        lab.play("playbooks/lab_down.yml").succeeded()
    try:
        seen = SimpleNamespace(lab=lab)
        seen.starts = [run.succeeded() for run in lab.play_at_once("playbooks/lab_up.yml", "playbooks/lab_up.yml")]
        seen.bare = {host: lab.ssh(host, STATE) for host in HOSTS}
        seen.bare_file = tmp_path_factory.mktemp("check") / "bare.json"
        seen.first_check = lab.play("playbooks/check.yml", save=seen.bare_file)
        seen.check_mode = lab.play("playbooks/provision.yml", "--check")
        seen.after_check_mode = {host: lab.ssh(host, STATE) for host in HOSTS}
        lab.play("playbooks/provision.yml").succeeded()
        seen.running = lab.running("receiver")
        seen.enabled_units = lab.ssh("receiver", "systemctl list-unit-files --state=enabled")
        seen.ipv6_disabled = lab.ssh("receiver", "cat /proc/sys/net/ipv6/conf/rx0/disable_ipv6")
        seen.sender_offloads = lab.ssh("sender", "ethtool -k tx0")
        seen.second_run = lab.play("playbooks/provision.yml")
        yield seen
    finally:
        if lab.access.parent.exists():
            lab.play("playbooks/lab_down.yml").succeeded()


@pytest.fixture(scope="session")
def lab(making):
    return making.lab


@pytest.fixture
def nothing_unfetched(lab):
    """A test that killed its sweep may have left a trial's logs, which the hosts keep for that sweep."""
    for host in HOSTS:
        lab.ssh(host, "rm -rf /var/lib/suribench/unfetched")
