"""The Makefile's set-up, on machines that lack something. Stand-ins on the PATH play their programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def make(tmp_path):
    """Run make in a copy of its files, as a user whose sudo wants a password, on a system without apt-get or ssh."""
    for file in [
        ROOT / "Makefile",
        *ROOT.glob("*.mk"),
        *(ROOT / n for n in ("requirements.txt", "analysis", "inventory")),
    ]:
        (tmp_path / file.name).symlink_to(file)
    (programs := tmp_path / "programs").mkdir()
    for name in ("bash", "grep", "make"):
        (programs / name).symlink_to(shutil.which(name))

    def make(*arguments, version=(3, 12, 1, "final", 0)):
        python = f"import sys; sys.version_info = {version}; 'version_info' in sys.argv[-1] and exec(sys.argv[-1])"
        scripts = {"id": "/bin/sh\necho 1000", "sudo": "/bin/sh\nexit 1", "python3": f"{sys.executable}\n{python}"}
        for name, script in scripts.items():
            (programs / name).write_text(f"#!{script}\n")
            (programs / name).chmod(0o755)
        environment = {"PATH": os.fspath(programs)}
        done = subprocess.run(
            ["make", "PYTHON=python3", *arguments], cwd=tmp_path, env=environment, check=False, capture_output=True
        )
        return done.returncode, done.stdout.decode()

    return make


@pytest.mark.parametrize("version", [(3, 10, 12, "final", 0), (3, 11, 0, "candidate", 1)])
def test_neither_python_of_ubuntu_22_04_is_taken(make, version):
    status, said = make("venv", version=version)
    assert status != 0 and "deadsnakes" in said and "make venv PYTHON=python3.12" in said


def test_without_apt_the_missing_package_is_named(make):
    status, said = make("venv")
    assert status != 0 and "Install openssh-client yourself" in said


@pytest.mark.parametrize(
    ("arguments", "asks"),
    [("", True), ("-e matrix=septun", True), ("-i inventory/two-pairs", True), ("-i inventory/hardware", False)],
)
def test_the_controllers_password_is_asked_only_for_the_embedded_lab(make, arguments, asks):
    playbook = make("--dry-run", "sweep", f"ARGS={arguments}")[1].splitlines()[-1]
    assert "sweep.yml" in playbook and ("--ask-become-pass" in playbook) == asks
