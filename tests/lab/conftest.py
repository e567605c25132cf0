"""Each test finds the lab provisioned, and leaves it so. A sweep runs once, however many tests read it."""

import fcntl
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from labs import ROOT, Lab

HOSTS = ("receiver", "sender")
STATE = "dpkg-query -W; ip -o link; ls /opt /var/lib /etc/systemd/system"


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Trials wait for the end of the work that tests/overlap runs beside the lab, since it would void them."""
    if "IDLE_WORK" in os.environ and not item.get_closest_marker("no_trial"):
        with Path(os.environ["IDLE_WORK"]).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)


@pytest.fixture(scope="session")
def making():
    """Make a lab of the tests' own, which leaves the user's alone, and note what can be seen only on the way."""
    lab = Lab("test", ROOT / "inventory", *HOSTS, {"embedded_lab_name": "test"})
    if lab.access.parent.exists():
        lab.play("playbooks/lab_down.yml").succeeded()
    try:
        seen = SimpleNamespace(lab=lab)
        seen.starts = [run.succeeded() for run in lab.play_at_once("playbooks/lab_up.yml", "playbooks/lab_up.yml")]
        seen.bare = {host: lab.ssh(host, STATE) for host in HOSTS}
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
