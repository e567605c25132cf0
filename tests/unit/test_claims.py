import json
import os
import subprocess

import psutil
import pytest
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.settings import system
from ansible_collections.suribench.lab.plugins.module_utils.trial import claim, processes
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.results.claims import claim_folder, gives_way, this_run


@pytest.fixture
def other():
    """A live run on this controller, and its process. Its birth is from /proc, as earlier releases wrote it."""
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


def test_a_run_that_is_dead_or_whose_id_is_reused_gives_way(other):
    holder, process = other
    assert gives_way({**holder, "born": str(int(holder["born"]) - 1)}, take_over=False)
    process.kill()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    assert gives_way(holder, take_over=False)


def test_a_run_keeps_its_claim_when_the_clock_is_set(other, tmp_path, monkeypatch):
    holder, process = other
    (tmp_path / "stat").write_text(f"btime {psutil.boot_time() + 3600:.0f}\n")
    (tmp_path / str(process.pid)).symlink_to(f"/proc/{process.pid}")
    monkeypatch.setattr(psutil, "PROCFS_PATH", str(tmp_path))
    assert not gives_way(holder, take_over=False)


def test_a_controller_without_a_boot_id_or_a_machine_id_tells_its_runs_apart(monkeypatch):
    monkeypatch.setattr(system, "read", lambda file: None)
    monkeypatch.setattr(psutil, "LINUX", False)
    holder = json.loads(json.dumps(this_run("ours")))
    assert not gives_way(holder, take_over=True)
    assert gives_way({**holder, "born": "0"}, take_over=False)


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
