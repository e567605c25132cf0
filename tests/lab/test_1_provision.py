"""Runs first, while the hosts are bare."""

HOSTS = ("receiver", "sender")
STATE = "dpkg-query -W; ip -o link; ls /opt /var/lib /etc/systemd/system"


def test_check_mode_changes_nothing_on_bare_hosts(bare_lab):
    before = [bare_lab.ssh(host, STATE) for host in HOSTS]
    assert "tcpreplay" not in before[1]
    run = bare_lab.play("playbooks/provision.yml", "--check").succeeded()
    assert run.changes("receiver") and run.changes("sender")
    assert [bare_lab.ssh(host, STATE) for host in HOSTS] == before


def test_a_second_run_changes_nothing(lab):
    assert lab.play("playbooks/provision.yml").succeeded().changes("localhost", *HOSTS) == 0


def test_provisioning_starts_no_sensor_and_quiets_the_cable(lab):
    assert lab.running("receiver") == []
    assert "suricata" not in lab.ssh("receiver", "systemctl list-unit-files --state=enabled")
    assert lab.ssh("receiver", "cat /proc/sys/net/ipv6/conf/rx0/disable_ipv6") == "1"
    assert "tcp-segmentation-offload: off" in lab.ssh("sender", "ethtool -k tx0")


def test_the_hosts_have_no_route_out(lab):
    assert [lab.ssh(host, "ip -4 route show table all default; ip -6 route show default") for host in HOSTS] == ["", ""]


def test_check_names_drift_and_provision_mends_it(lab):
    lab.play("playbooks/check.yml").succeeded()
    lab.ssh("receiver", "ethtool -K rx0 gro on")
    assert "gro" in lab.play("playbooks/check.yml").error
    assert lab.play("playbooks/provision.yml").succeeded().changes("receiver")
    assert "generic-receive-offload: off" in lab.ssh("receiver", "ethtool -k rx0")
