import subprocess

import pytest
from ansible_collections.suribench.lab.plugins.module_utils import apt
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.modules.apt_backports import Index, backports_source

USERS_POLICY = "#!/bin/sh\nexit 104\n"


@pytest.fixture
def policy(tmp_path):
    path = tmp_path / "policy-rc.d"
    path.write_text(USERS_POLICY)
    path.chmod(0o755)
    return path


def answer(policy, environment):
    return subprocess.run([policy, "suricata", "start"], check=False, env=environment).returncode


def test_only_our_own_apt_is_kept_from_starting_services(policy):
    with apt.services_held(policy):
        assert (answer(policy, apt.ENVIRONMENT), answer(policy, {})) == (101, 104)
    assert policy.read_text() == USERS_POLICY


def test_the_users_policy_returns_after_a_killed_run(policy):
    policy.rename(f"{policy}.before-suribench")
    policy.write_text(apt.POLICY_TEXT)
    with apt.services_held(policy):
        pass
    assert [path.read_text() for path in policy.parent.iterdir()] == [USERS_POLICY]


def test_a_second_run_cannot_swap_the_policy_meanwhile(policy):
    lock = ["flock", "--nonblock", policy.parent, "true"]
    with apt.services_held(policy):
        assert subprocess.run(lock, check=False).returncode == 1
    assert subprocess.run(lock, check=False).returncode == 0


def test_a_host_without_a_policy_is_left_without_one(tmp_path):
    with pytest.raises(HostError), apt.services_held(tmp_path / "policy-rc.d"):
        apt.run("false")
    assert not list(tmp_path.iterdir())


def test_removed_packages_are_missing_and_provided_ones_are_not(monkeypatch):
    listing = "installed,mawk,awk\nconfig-files,ethtool,\ninstalled,libmagic1t64,libmagic1 (= 1:5.46), other\n"
    monkeypatch.setattr(apt, "run", lambda *__: listing)
    assert apt.installed() == {"mawk", "awk", "libmagic1t64", "libmagic1", "other"}


def test_the_users_suricata_is_never_upgraded(monkeypatch):
    monkeypatch.setattr(apt, "run", lambda *__: "Inst libhtp2 [1] (2 a)\nInst suricata [1] (2 a)\n")
    with pytest.raises(HostError, match="own suricata package"):
        apt.install(["libhtp-dev"])


VENDOR = Index("http://vendor.example/", "trixie", "stable", "Docker", "trixie")


def test_backports_come_from_the_distributions_mirror():
    known = [
        VENDOR,
        Index("http://security.example/", "trixie-security", "main", "Debian", "trixie-security"),
        Index("http://mirror.example/", "stable", "main", "Debian", "trixie"),
        Index("http://mirror.example/", "stable", "contrib", "Debian", "trixie"),
    ]
    assert backports_source(known, "trixie") == (
        "Types: deb\nURIs: http://mirror.example/\nSuites: trixie-backports\nComponents: main contrib\n"
    )


def test_a_host_without_such_a_mirror_is_told_what_to_add():
    with pytest.raises(HostError, match="Add trixie-backports"):
        backports_source([VENDOR], "trixie")
