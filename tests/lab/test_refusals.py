"""Each of these stops the run before any traffic, with one message. tests/unit/test_early_refusals.py has more."""

import json
from dataclasses import replace

import pytest
import yaml
from faults import HostDiskFull, Scene
from labs import ROOT, wait_for

pytestmark = pytest.mark.shares_machine

PROBE_FRAMES = 6


def with_interfaces(lab, folder, **interfaces):
    inventory = yaml.safe_load((ROOT / "inventory/embedded.yml").read_text())
    for host, name in interfaces.items():
        inventory[f"{host}s"]["hosts"][host]["test_interfaces"] = [name]
    (folder / "hosts.yml").write_text(yaml.safe_dump(inventory))
    return replace(lab, inventory=folder / "hosts.yml")


@pytest.fixture(autouse=True)
def no_traffic(lab, tmp_path):
    before = lab.frames_sent()
    yield
    assert lab.frames_sent() - before <= PROBE_FRAMES
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("factors", "cause"),
    [
        ("rules: broken.rules", "loads none of the rules"),
        ("config.stream.reassembly.dept: 1mb", "Did you mean config.stream.reassembly.depth"),
        ("config.ring-size: 100k", "Did you mean config.af-packet.ring-size"),
        ("config.stream.memcap: plenty", "refuses the configuration"),
    ],
)
def test_a_bad_matrix(lab, tmp_path, factors, cause):
    (tmp_path / "broken.rules").write_text('alert ip any any -> any any (msg:"bad"; no_such_keyword; sid:1;)\n')
    assert cause in lab.sweep(tmp_path, f"matrix: {{{factors}}}").error


@pytest.mark.parametrize(
    ("interfaces", "cause"),
    [
        ({"receiver": "eth9"}, "no interface eth9"),
        ({"sender": "mgmt0"}, "mgmt0 carries the SSH connection"),
    ],
)
def test_an_unsafe_interface(lab, tmp_path, interfaces, cause):
    assert cause in with_interfaces(lab, tmp_path, **interfaces).sweep(tmp_path, "matrix: {pps: 10k}").error


def test_a_cable_that_leads_elsewhere(lab, tmp_path):
    lab.ssh("receiver", "ip link set rx1 up")
    error = with_interfaces(lab, tmp_path, sender="tx1").sweep(tmp_path, "matrix: {pps: 10k}").error
    assert "tx1 on sender does not lead to rx0 but to rx1" in error


def test_logs_that_the_receiver_has_no_room_for(lab, tmp_path):
    with HostDiskFull("receiver", Scene(lab, tmp_path, None)):
        assert "rules and logs need 1,6" in lab.sweep(tmp_path, "matrix: {pps: 1, duration: 10h}").error


def test_a_receiver_that_another_controller_holds(lab, tmp_path):
    holder = {"run": "theirs", "controller": "elsewhere", "user": "lab", "pid": 7, "purpose": "a sweep in /srv"}
    lab.ssh("receiver", f"echo '{json.dumps(holder)}' > /var/lib/suribench/claim.json")
    refused = lab.sweep(tmp_path, "matrix: {pps: 10k}")
    taken_over = lab.sweep(tmp_path, "matrix: {tuning: septun2}", sweep_take_over=True)
    assert "held by process 7 of lab on elsewhere, which runs a sweep in /srv" in refused.error
    assert "sweep_take_over" in refused.error
    # The host is ours, and the sweep gets as far as the next refusal.
    assert "has no RSS" in taken_over.error


def test_someone_elses_suricata_is_left_running(lab, tmp_path):
    prefix = "/opt/suribench/package"
    engine = f"{prefix}/usr/bin/suricata -c {prefix}/etc/suricata/suricata.yaml -l /tmp --af-packet=lo"
    lab.ssh("receiver", f"systemd-run --collect --unit=sensor --property=RuntimeMaxSec=120 {engine}")
    try:
        wait_for(lambda: lab.running("receiver"))
        assert "did not start" in lab.sweep(tmp_path, "matrix: {pps: 10k}").error
        assert lab.ssh("receiver", "systemctl is-active sensor") == "active"
    finally:
        lab.ssh("receiver", "systemctl stop sensor")
