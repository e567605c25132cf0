import os
import subprocess

import pytest
from ansible_collections.suribench.lab.plugins.filter.mirror_addresses import mirror_addresses
from ansible_collections.suribench.lab.plugins.filter.web_proxy import web_proxy
from ansible_collections.suribench.lab.plugins.module_utils.trial.processes import Process
from ansible_collections.suribench.lab.plugins.modules.lab_lock import set_lock

PROXY = "http://proxy.example:3128"


@pytest.fixture
def other_run():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield Process.of(process.pid)


def test_only_its_holder_gives_a_labs_lock_back(tmp_path, other_run):
    lock, ours = tmp_path / "lock", Process.of(os.getpid())
    assert set_lock(lock, other_run, held=True) is None
    assert set_lock(lock, ours, held=False) == other_run
    assert set_lock(lock, ours, held=True) == other_run
    set_lock(lock, other_run, held=False)
    assert set_lock(lock, ours, held=True) is None


def test_a_killed_run_holds_no_lock(tmp_path, other_run):
    set_lock(tmp_path / "lock", other_run, held=True)
    other_run.kill()
    assert set_lock(tmp_path / "lock", Process.of(os.getpid()), held=True) is None


def test_each_mirror_is_named_once_with_its_port():
    sources = "deb http://a.example/x trixie main\nURIs: http://a.example/y https://b.example http://[2001:db8::1]:3142"
    assert mirror_addresses(sources) == ["[2001:db8::1]:3142", "a.example:80", "b.example:443"]


@pytest.mark.parametrize(
    ("environment", "proxy"),
    [
        ({}, ""),
        ({"http_proxy": PROXY}, PROXY),
        ({"https_proxy": PROXY}, ""),
        ({"http_proxy": PROXY, "no_proxy": "a.example"}, PROXY),
        ({"http_proxy": PROXY, "no_proxy": "localhost,.example"}, ""),
    ],
)
def test_apt_takes_the_controllers_proxy_unless_no_mirror_needs_it(monkeypatch, environment, proxy):
    monkeypatch.setattr(os, "environ", environment)
    assert web_proxy(["a.example:80", "b.example:443"]) == proxy
