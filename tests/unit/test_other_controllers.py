"""A controller without Linux, as far as Linux can stand in for one."""

import os
import subprocess
import sys
from pathlib import Path

from ansible_collections.suribench.lab.plugins.plugin_utils import onlooker

ROOT = Path(__file__).parents[2]
ON_CONTROLLER = ("action", "callback", "filter", "lookup", "plugin_utils")


def failing_imports(*modules, path=ROOT / "collections"):
    command = [sys.executable, Path(__file__).with_name("without_linux.py"), *modules]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(path), os.environ.get("PYTHONPATH", "")])}
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.splitlines()


def test_every_plugin_of_the_controller_imports_without_linux():
    files = [file for kind in ON_CONTROLLER for file in (ROOT / "plugins" / kind).rglob("*.py")]
    plugins = [".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for file in files]
    assert len(plugins) > 100
    assert failing_imports(*(f"ansible_collections.suribench.lab.{plugin}" for plugin in plugins)) == []


def test_the_stand_in_lacks_what_it_should(tmp_path):
    needs = {
        "needs_proc": "open('/proc/self/stat')",
        "needs_libc": "import ctypes; ctypes.CDLL(None).prctl",
        "needs_os": "from os import sched_getaffinity",
    }
    for name, source in needs.items():
        (tmp_path / f"{name}.py").write_text(source)
    assert [line.split()[0] for line in failing_imports(*needs, path=tmp_path)] == list(needs)


def test_only_a_linux_controller_is_watched(tmp_path, monkeypatch):
    with onlooker.watching(tmp_path / "linux.jsonl"):
        pass
    monkeypatch.setattr(onlooker, "is_linux", lambda: False)
    with onlooker.watching(tmp_path / "other.jsonl"):
        pass
    assert [file.name for file in tmp_path.iterdir()] == ["linux.jsonl"]
