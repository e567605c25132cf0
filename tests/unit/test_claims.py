import json
import subprocess

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.trial import claim, processes
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.results.claims import claim_folder, gives_way, this_run


@pytest.fixture
def other():
    """A live run on this controller, and its process."""
    with subprocess.Popen(["sleep", "60"]) as process:
        born = processes.Process.of(process.pid).born
        yield {**this_run("the matrix theirs.yml"), "run": "theirs", "pid": process.pid, "born": born}, process
        process.kill()


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setattr(claim, "STATE", tmp_path)
    monkeypatch.setattr(claim, "FILE", tmp_path / "claim.json")
    monkeypatch.setattr(processes, "REGISTER", tmp_path / "run")


def test_a_folder_is_held_for_as_long_as_its_run_lives(tmp_path, other):
    (holder, process), file = other, tmp_path / ".claim"
    file.write_text(json.dumps(holder))
    with pytest.raises(InputError, match=rf"held by process {process.pid} of .* runs the matrix theirs\.yml"):
        claim_folder(file, "ours", take_over=True)
    process.kill()
    process.wait()
    claim_folder(file, "ours", take_over=False)
    assert json.loads(file.read_text())["purpose"] == "ours"


def test_another_controller_gives_way_only_when_told(tmp_path, other):
    file = tmp_path / ".claim"
    file.write_text(json.dumps({**other[0], "controller": "elsewhere"}))
    with pytest.raises(InputError, match=r"on elsewhere.*sweep_take_over"):
        claim_folder(file, "ours", take_over=False)
    claim_folder(file, "ours", take_over=True)
    assert json.loads(file.read_text())["purpose"] == "ours"


def test_the_claim_of_release_0_1_ends_with_its_run(tmp_path):
    file = tmp_path / ".claim"
    file.write_text(json.dumps({"pid": 1, "born": "0", "boot": "an earlier one\n", "purpose": "theirs"}))
    claim_folder(file, "ours", take_over=False)
    assert json.loads(file.read_text())["purpose"] == "ours"


def test_a_claim_on_a_host_lapses_only_for_other_controllers_and_while_nothing_runs(host, other, monkeypatch):
    holder, process = other
    claim.take(holder)
    assert claim.holder() == {**holder, "lapsed": False}
    monkeypatch.setattr(claim, "LAPSE_S", -1)
    assert claim.holder()["lapsed"]
    assert gives_way({**claim.holder(), "machine": "another of the same name"}, take_over=False)
    assert not gives_way(claim.holder(), take_over=False)
    processes.register("receiver", "engine", process.pid)
    assert not claim.holder()["lapsed"]


def test_a_displaced_run_starts_no_trial(host, monkeypatch):
    monkeypatch.setenv(claim.RUN, "ours")
    claim.take({"run": "ours"})
    claim.renew()
    claim.take({"run": "theirs"})
    with pytest.raises(HostError, match="taken this host over"):
        claim.renew()
