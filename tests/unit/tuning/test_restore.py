"""A restore puts back all that it can, and lists the rest."""

import pytest
from ansible_collections.suribench.lab.plugins.module_utils import host_tuning
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.host_tuning import apply_host, restore_host
from ansible_collections.suribench.lab.plugins.module_utils.settings import link, system
from ansible_collections.suribench.lab.plugins.module_utils.settings.cpu import wanted_kernel
from ansible_collections.suribench.lab.plugins.module_utils.settings.knob import ORIGINALS
from ansible_collections.suribench.lab.plugins.plugin_utils.tuning.plan import plan_tuning


def tune(host):
    apply_host(plan_tuning("septun2", {}, host.describe()).host)


@pytest.fixture
def tuned(machine):
    """A host with two NICs. Whatever a test breaks, the second and the CPUs must come back."""
    host = machine(driver="i40e", nodes=(0, 0))
    found = host.describe()["nics"][1], wanted_kernel({}).actual
    tune(host)
    yield host
    host.programs.add("ethtool")
    assert (host.describe()["nics"][1], wanted_kernel({}).actual) == found


def test_a_refused_setting_is_listed_alone_and_tried_again_next_time(tuned):
    nic = tuned.nics["eth1"]
    nic.refused = {"hkey", "gro"}
    left = restore_host()["not_restored"]
    assert sorted(line.split()[1] for line in left) == ["offloads.gro", "rss_key"]
    assert (nic.queues, nic.ring, nic.features["lro"]) == (16, 1024, True)
    nic.refused = set()
    assert restore_host()["not_restored"] == []
    assert nic.key.startswith("00:01") and not list(system.path(ORIGINALS).iterdir())


def test_a_setting_that_is_silently_ignored_is_listed(tuned):
    tuned.nics["eth1"].ignored = {"-G"}
    assert restore_host()["not_restored"] == ["eth1 ring.rx cannot be 1024: it reads 512"]


def test_an_interface_that_is_now_in_use_is_left_alone(tuned, monkeypatch):
    def refuse_unsafe(name):
        if name == "eth1":
            raise HostError("eth1 carries the SSH connection")

    monkeypatch.setattr(host_tuning, "refuse_unsafe", refuse_unsafe)
    (line,) = restore_host()["not_restored"]
    assert "carries the SSH connection" in line
    assert tuned.nics["eth1"].ring == 512


def test_damaged_originals_are_named(tuned):
    file = system.path(ORIGINALS, "nic-eth1.json")
    file.write_text("{")
    (line,) = restore_host()["not_restored"]
    assert str(file) in line
    file.unlink()


def test_settings_that_need_ethtool_are_not_passed_over_without_it(tuned):
    tuned.programs.remove("ethtool")
    assert ["ethtool is not installed" in line for line in restore_host()["not_restored"]] == [True, True]
    tuned.programs.add("ethtool")
    assert restore_host()["not_restored"] == []


def test_ixgbe_is_restored_without_a_cable(machine, monkeypatch):
    host = machine()
    nic = host.nics["eth1"]
    nic.flags.remove("UP")
    tune(host)
    nic.has_cable = False
    monkeypatch.setattr(link, "LINK_DEADLINE_S", 0)
    assert restore_host()["not_restored"] == []
    assert all(nic.pause.values()) and "UP" not in nic.flags
    assert not list(system.path(ORIGINALS).iterdir())


def test_an_interface_that_has_gone_is_listed(tuned):
    system.path("/sys/class/net/eth1").rename(system.path("/sys/class/net/lan0"))
    (line,) = restore_host()["not_restored"]
    assert line.startswith("eth1: there is no such interface") and "originals/*-eth1.json" in line
    system.path("/sys/class/net/lan0").rename(system.path("/sys/class/net/eth1"))


def test_bnxt_gets_its_key_back_before_its_link_goes_down(machine):
    host = machine(driver="bnxt_en")
    nic = host.nics["eth1"]
    key = nic.key
    nic.flags.remove("UP")
    apply_host(plan_tuning("none", {}, host.describe()).host)
    tune(host)
    assert restore_host()["not_restored"] == []
    assert (nic.key, "UP" in nic.flags) == (key, False)
    assert not list(system.path(ORIGINALS).iterdir())


def test_check_mode_predicts_a_restore(tuned):
    tuned.changes.clear()
    assert restore_host(check_mode=True)["diff"]["after"]["eth1 ring.rx"] == 1024
    assert tuned.changes == []
    restore_host()
