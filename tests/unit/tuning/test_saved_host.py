"""The file that playbooks/check.yml saves: what it withholds, and the simulated host that is built from it."""

import json
from pathlib import Path

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.host_tuning import apply_host, drift, restore_host
from ansible_collections.suribench.lab.plugins.module_utils.survey import survey
from ansible_collections.suribench.lab.plugins.plugin_utils.check.anonymous import bug_report
from ansible_collections.suribench.lab.plugins.plugin_utils.check.verdicts import judge_tunings, receiver_alone
from fake_host import DRIVERS
from saved_host import load, simulate

REAL = sorted(Path(__file__).with_name("saved").glob("*.json"))


def save(host):
    """As it comes out of the file."""
    (saved,) = json.loads(json.dumps(bug_report({"r": survey(list(host.nics), with_raw=True)}, ["r"])))["hosts"]
    return saved


def verdicts(found):
    return judge_tunings(receiver_alone("r", found["host"], {}, [], False, 0))


def outcomes(found):
    """What no name bears on."""
    return [
        (v.name, bool(v.refusal), v.is_unsure, v.plan and (v.plan.factors, list(v.plan.engine.workers.values())))
        for v in verdicts(found)
    ]


def within(saved, again):
    """A later release may read more than the one that saved a file."""
    if isinstance(saved, dict):
        return {key: within(saved[key], again[key]) for key in saved}
    return [within(*pair) for pair in zip(saved, again, strict=True)] if isinstance(saved, list) else again


def test_the_file_has_no_name_or_address(machine):
    host = machine(nodes=())
    host.add_nic("enx3cfdfe9a7b10", "i40e")
    host.add_nic("acme-dmz", "ixgbe").key = key = bytes(range(200, 240)).hex(":")
    host.put("/etc/machine-id", "5e1f0c7a9b3d4e6f8a2b1c0d9e8f7a6b")
    host.put("/sys/class/dmi/id/product_name", "Rack of Alice")
    host.put("/proc/sys/kernel/osrelease", "6.12.0-alice-amd64")
    host.put("/boot/vmlinuz-6.1.0-acme", "")
    host.put(
        "/proc/cmdline",
        "root=UUID=0f3c1b2a-1111-4222-8333-944455566677 ip=198.18.7.9::198.18.7.1 rd.lvm.lv=sensor7/root alice "
        "BOOTIF=01-3c-fd-fe-9a-7b-10 isolcpus=2-5 suribench.arguments=2 owner=alice audit=0",
    )
    text = json.dumps(bug_report({"sensor7": survey(list(host.nics), with_raw=True)}, ["sensor7"])).lower()
    private = ["3cfdfe", "3c-fd", "acme", "alice", "sensor7", "5e1f0c7a", "0f3c1b2a", "198.18", key[:8]]
    assert [word for word in private if word in text] == []
    assert '"isolcpus=2-5", "suribench.arguments=2", "withheld", "audit=0"' in text and "6.12.0-x-amd64" in text


def test_text_that_a_later_survey_gains_is_withheld(machine):
    machine()
    found = survey(["eth1"], with_raw=True)
    found["host"]["nics"][0]["serial"] = found["serial"] = "PHF1234"
    assert "PHF1234" not in json.dumps(bug_report({"r": found}, ["r"]))


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_host_survives_the_round_trip(machine, driver, tmp_path_factory, monkeypatch):
    original = machine("2 x E5-2697 v3", driver, (1, 0)) if driver == "i40e" else machine("3 vCPUs", driver)
    if driver == "ice":
        original.nics["eth1"].bind_rdma()
    saved, expected = save(original), outcomes(survey(list(original.nics)))
    copy = simulate(saved, tmp_path_factory.mktemp("copy"), monkeypatch)
    assert save(copy) == saved
    assert outcomes(survey(list(copy.nics))) == expected


@pytest.mark.parametrize("file", REAL, ids=lambda file: file.stem)
def test_a_real_host_survives_the_round_trip(file, tmp_path, monkeypatch):
    for number, saved in enumerate([*load(file), *load(file, "sender")]):
        again = save(simulate(saved, tmp_path / str(number), monkeypatch))
        assert within(saved, again) == saved | {"has_ethtool": True, "side": "receiver"}


@pytest.mark.parametrize("file", REAL, ids=lambda file: file.stem)
def test_the_copy_of_a_real_host_takes_each_tuning_that_the_check_accepts(file, tmp_path, monkeypatch):
    (saved,) = load(file)
    host = simulate(saved, tmp_path, monkeypatch)
    for name in host.nics:
        plans = [verdict.plan for verdict in verdicts(survey([name])) if not verdict.refusal]
        assert len(plans) >= 2
        for plan in plans:
            apply_host(plan.host)
            assert drift(plan.host) == []
    restore_host()
    for nic, before in zip(host.describe()["nics"], saved["host"]["nics"], strict=True):
        assert nic["settings"] == before["settings"] | before["originals"]
