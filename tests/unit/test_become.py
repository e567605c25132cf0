"""Ansible, with the checkout's settings, against a program that says what sudo 1.9 and sudo-rs 0.2.15 say."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from ansible.plugins.become import sudo as ansibles
from ansible_collections.suribench.lab.plugins.become import sudo as ours

SUDO = """#!/bin/sh
while [ "$1" != -u ]; do [ "$1" != -p ] || prompt=$2; shift; done
shift 2
printf '{form}' "$prompt" >&2
read -r password && [ "$password" = secret ] && exec "$@"
"""


@pytest.mark.parametrize("form", ["%s", "[sudo: %s] Passwort: "])
def test_the_password_is_given_at_either_prompt(tmp_path, form):
    program = tmp_path / "sudo"
    program.write_text(SUDO.format(form=form))
    program.chmod(0o755)
    settings = {"exe": str(program), "pass": "secret", "allow_same_user": "true"}
    done = subprocess.run(
        [Path(sys.executable).with_name("ansible"), "localhost", "--become", "-m", "raw", "-a", "echo $((6 * 7))"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {f"ANSIBLE_BECOME_{name.upper()}": value for name, value in settings.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0 and "\n42\n" in done.stdout, done.stdout + done.stderr


def test_it_takes_each_setting_of_ansibles_own_plugin():
    def settings(plugin):
        options = yaml.safe_load(plugin.DOCUMENTATION)["options"]
        kept = ("default", "ini", "env", "vars", "keyword")
        return {name: [option.get(key) for key in kept] for name, option in options.items()}

    assert settings(ours) == settings(ansibles)
