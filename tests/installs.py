"""Using an installed collection as a user does: from a folder outside the checkout, with nothing configured."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from labs import Run

LAB = "install"


def run(*command, cwd, **environment):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name == "ANSIBLE_BECOME_PASS" or not name.startswith(("ANSIBLE_", "PYTHONPATH"))
    }
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**inherited, "ANSIBLE_NOCOLOR": "1", **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return Run(done.returncode, done.stdout)


def make_venv(python, folder, *packages):
    """Its bin folder. Compiling all of Ansible's collections would take a minute."""
    run(python, "-m", "venv", folder, cwd=folder.parent).succeeded()
    run(folder / "bin/pip", "install", "--no-compile", *packages, cwd=folder).succeeded()
    return folder / "bin"


@dataclass
class Install:
    bin: Path
    home: Path

    @classmethod
    def of(cls, source, bin, home):
        (home / "empty.cfg").touch()
        install = cls(bin, home)
        install.run("ansible-galaxy", "collection", "install", source).succeeded()
        return install

    @property
    def collection(self):
        return self.home / "collections/ansible_collections/suribench/lab"

    def run(self, program, *arguments, cwd=None, **environment):
        own = {"ANSIBLE_HOME": self.home, "ANSIBLE_CONFIG": self.home / "empty.cfg"}
        return run(self.bin / program, *arguments, cwd=cwd or self.home, **{**own, **environment})

    def play(self, playbook, *options, **keywords):
        return self.run(
            "ansible-playbook", f"suribench.lab.{playbook}", *options, "-e", f"embedded_lab_name={LAB}", **keywords
        )
