"""Hosts on Debian 11, which stands in for Ubuntu 20.04 and 22.04: their Python, systemd, tcpreplay and Suricata 6."""

import pytest
import yaml
from labs import ROOT, Lab

pytestmark = pytest.mark.big_lab

NAME = "test-oldest"
# Many hosts still have this line, and the mirrors no longer serve it.
ADD_DEAD_SOURCE = "sed -n '1s/ bullseye / bullseye-backports /p' /etc/apt/sources.list >/etc/apt/sources.list.d/a.list"
# Two services whose program is then replaced, as in an upgrade, and whether needrestart then restarts each.
UPGRADE = """
cp /bin/sleep /usr/bin/upgraded
for unit in suribench-runtime other; do systemd-run --quiet --service-type=exec --unit=$unit upgraded 60; done
rm /usr/bin/upgraded && cp /bin/sleep /usr/bin/upgraded
pids() { systemctl show --value --property=MainPID suribench-runtime other; }
before=$(pids) && needrestart -l -r a </dev/null >&2
for pid in $before; do pids | grep -qx $pid && echo kept || echo restarted; done
"""


@pytest.fixture
def oldest():
    variables = {"embedded_lab_name": NAME, "lab_image_suite": "bullseye"}
    lab = Lab(NAME, ROOT / "inventory", "receiver", "sender", variables)
    if lab.access.parent.exists():
        lab.play("playbooks/lab_down.yml").succeeded()
    try:
        lab.play("playbooks/lab_up.yml").succeeded()
        yield lab
    finally:
        lab.play("playbooks/lab_down.yml").succeeded()


def test_the_default_sweep_runs_on_bare_hosts(oldest, tmp_path):
    oldest.ssh("sender", ADD_DEAD_SOURCE)
    matrix = yaml.safe_load((ROOT / "files/matrices/default.yml").read_text()) | {"repetitions": 1}
    run = oldest.sweep(tmp_path, yaml.safe_dump(matrix)).succeeded()

    assert "VERSION_CODENAME=bullseye" in oldest.ssh("receiver", "cat /etc/os-release")
    for threads in (1, 2):
        (slow,) = run.valid(capture_threads=threads, pps=10_000, sent=15_000, decoded=15_000, unaccounted=0)
        assert slow["alerts"] > 0
        assert run.valid(capture_threads=threads, pps=120_000, sent=180_000, unaccounted=0)
    assert oldest.ssh("receiver", UPGRADE).split() == ["kept", "restarted"]
