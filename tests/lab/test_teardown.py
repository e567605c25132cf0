"""Taking the hosts' settings back, and the lab down."""

import contextlib
import re
from pathlib import Path

import pytest

PPA_PIN = "/etc/apt/preferences.d/suribench-lp-ppa-test"


@pytest.fixture
def spent_lab(lab, is_last):
    yield lab
    if not is_last:
        lab.play("playbooks/provision.yml").succeeded()


def members():
    found = []
    for file in Path("/proc").glob("[0-9]*/cgroup"):
        with contextlib.suppress(OSError):
            if "suribench-test-" in file.read_text() and (file.parent / "cmdline").read_text():
                found.append(file.parent.name)
    return found


def test_restore_returns_the_interfaces_as_they_were_found_and_lab_down_leaves_nothing(spent_lab):
    # What the first step cannot put back must hold up neither the other interfaces nor the last step.
    spent_lab.ssh("receiver", f"cd /var/lib/suribench/originals; cp nic-rx0.json nic-gone0.json; touch {PPA_PIN}")
    restore = spent_lab.play("playbooks/restore.yml")
    assert "receiver: All is back" in restore.error
    assert re.findall(r"^- (\w+):", restore.output, re.MULTILINE) == ["gone0"]
    assert spent_lab.ssh("receiver", f"ls {PPA_PIN} /var/lib/suribench/claim.json", check=False) == ""
    assert "state DOWN" in spent_lab.ssh("receiver", "ip link show rx0")
    assert "tcp-segmentation-offload: on" in spent_lab.ssh("sender", "ethtool -k tx0")

    assert members()
    spent_lab.play("playbooks/lab_down.yml").succeeded()
    assert members() == []
    assert not list(Path("/sys/fs/cgroup").glob("*/suribench-test-*"))
    assert "suribench-labs/test" not in Path("/proc/mounts").read_text()
    assert not Path("/var/lib/suribench-labs/test").exists()
