"""What playbooks/check.yml says of a host, against what a sweep then does on it."""

import re

import pytest
from ansible_collections.suribench.lab.plugins.module_utils import guard
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.host_tuning import apply_host, restore_host
from ansible_collections.suribench.lab.plugins.module_utils.survey import survey
from ansible_collections.suribench.lab.plugins.plugin_utils import controller
from ansible_collections.suribench.lab.plugins.plugin_utils.check import text
from ansible_collections.suribench.lab.plugins.plugin_utils.check.verdicts import (
    judge_setups,
    judge_tunings,
    receiver_alone,
)
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.tuning.plan import plan_tuning

BOLD = {"bold": {"kernel_args": ["mitigations=off"]}}


@pytest.fixture(autouse=True)
def collections(monkeypatch):
    """The modules that the controller has."""
    installed = set(controller.RUNTIME_MODULES.values())
    monkeypatch.setattr(controller.module_loader, "has_plugin", installed.__contains__)
    return installed


def said(found, profiles=None, reboot=False, mtu=0, **host):
    """Each tuning's and setup's entry on one line, by its name, and the whole text under "all"."""
    found = {"stranger": "", **found, "host": found["host"] | host}
    hosts = receiver_alone("r", found["host"], profiles or {}, [], reboot, mtu)
    whole = "\n".join(text.of_receiver("r", found, judge_tunings(hosts), judge_setups(hosts)))
    entries = [" ".join(entry.split()) for entry in re.findall(r"^    \S.*(?:\n {6}.*)*", whole, re.MULTILINE)]
    return {entry.split()[1]: entry for entry in entries} | {"all": " ".join(whole.split())}


def surveyed(host):
    return survey(list(host.nics))


@pytest.mark.parametrize(
    ("driver", "differences", "refused"),
    [
        ("ixgbe", {}, {"bold"}),
        ("igb", {"kernel": "5.4.0"}, {"bold", "septun2", "cpumap"}),
        ("veth", {"is_container": True}, {"bold", "septun1", "septun2", "cpumap"}),
        ("i40e", {"memory_mib": 512}, {"bold", "vm"}),
    ],
)
def test_the_check_refuses_what_a_sweep_refuses_and_in_its_words(machine, design, driver, differences, refused):
    host = machine(nodes=())
    host.add_nic("eth2", driver)
    facts = survey(["eth2"])["host"] | differences

    def sweep_says(factors):
        try:
            design("8.0.4", factors, **facts)
        except InputError as error:
            return str(error)
        return ""

    hosts = receiver_alone("r", facts, BOLD, [], False, 0)
    tunings, setups = judge_tunings(hosts), judge_setups(hosts)
    assert {verdict.name for verdict in (*tunings, *setups) if verdict.refusal} == refused
    for setup in setups:
        assert setup.refusal == sweep_says(f"setup: {setup.name}")
    for tuning in tunings:
        assert tuning.refusal == sweep_says(f"tuning: {tuning.name}")
        assert tuning.setups == [s.name for s in setups if not sweep_says(f"tuning: {tuning.name}, setup: {s.name}")]


def test_an_operator_reads_what_runs_what_is_in_the_way_and_the_remedy(machine):
    lines = said(surveyed(machine(driver="igb")), kvm=False)
    assert lines["septun1"].startswith("yes") and "12 workers and 1 queue" in lines["septun1"]
    assert "only setups: bare, docker, docker_macvtap." in lines["septun1"] and "setups" not in lines["none"]
    assert re.fullmatch(r"NO septun2 .*RSS key cannot be set \(eth1, driver igb\)\. Use .*cpumap.*", lines["septun2"])
    assert lines["vm"].startswith("yes") and "emulated" in lines["vm"]
    assert "emulated" not in said(survey(["eth1"]), kvm=True)["vm"]


def test_isolation_and_its_reboot_follow_the_inventory(machine):
    found = surveyed(machine())
    without, allowed = (said(found, reboot=reboot, grub=True)["septun2"] for reboot in (False, True))
    assert "allow_reboot: true" in without and "reboots" not in without
    assert "allow_reboot: true" not in allowed and "reboots" in allowed


def test_the_mtu_that_provisioning_will_set_counts(machine):
    found = surveyed(machine())
    assert said(found)["septun2"].startswith("yes")
    assert re.match("NO .*9000", said(found, mtu=9000)["septun2"])


def test_a_second_nic_that_cannot_follow_is_named(machine):
    host = machine()
    host.add_nic("eth2", "igb")
    assert re.match(r"yes .*Not with nics: 2\. .*eth2, driver igb", said(surveyed(host))["septun2"])


def test_a_faulty_tuning_and_a_missing_collection_hide_nothing_else(machine, collections):
    collections.remove(controller.RUNTIME_MODULES["libvirt"])
    lines = said(surveyed(machine()), {"mine": {"extends": "septun3"}})
    assert re.match("NO .*no tuning septun3", lines["mine"])
    assert re.match("NO .*collection install community.libvirt", lines["vm"])
    assert lines["septun2"].startswith("yes") and lines["docker"].startswith("yes")


def test_rss_that_a_down_interface_may_hide_is_no_refusal(machine):
    found = surveyed(machine())
    (nic,) = found["host"]["nics"]
    nic["abilities"] |= {"rss_table_size": 0, "rss_key_bytes": 0}
    assert said(found)["septun2"].startswith("NO")
    nic["settings"]["up"] = False
    assert re.match(r"\? .*ip link set eth1 up", said(found)["septun2"])
    assert re.match("NO .*9000", said(found, mtu=9000)["septun2"])


def test_an_old_bnxt_is_offered_no_key(machine):
    host = machine(driver="bnxt_en", kernel="6.8.0")
    nic = host.nics["eth1"]
    nic.change = lambda *words: pytest.fail(f"the check tried ethtool {words}")
    lines = said(surveyed(host))
    assert re.match("NO .*key cannot be set", lines["septun2"]) and lines["cpumap"].startswith("yes")
    nic.flags.remove("UP")
    assert re.match(r"\? .*ip link set eth1 up", said(surveyed(host))["septun2"])


def test_an_interface_that_network_manager_holds_is_named(machine):
    host = machine()
    host.programs.add("nmcli")
    assert surveyed(host)["unusable"] == []
    host.nics["eth1"].nm_state = "30 (disconnected)"
    assert "NetworkManager manages eth1" in surveyed(host)["unusable"][0]


def test_an_interface_in_use_is_named_and_still_read(machine, monkeypatch):
    machine()
    monkeypatch.setattr(guard, "_carriers", lambda: [("eth1", "a default route")])
    found = survey(["eth1"])
    assert "eth1 carries a default route" in found["unusable"][0] and said(found)["septun2"].startswith("yes")
    with pytest.raises(HostError, match="no interface eth7"):
        survey(["eth7"])


def test_a_survey_changes_nothing_and_knows_a_provisioned_host(machine, tmp_path):
    host = machine()
    files = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    assert "not provisioned" in said(surveyed(host))["all"]
    assert host.changes == [] and files == {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    apply_host(plan_tuning("none", {}, host.describe()).host)
    assert "not provisioned" not in said(surveyed(host))["all"]
    restore_host()
    assert not surveyed(host)["provisioned"]
