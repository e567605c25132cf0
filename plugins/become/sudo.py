# GNU General Public License v3.0 or later; see LICENSE.
"""Ansible's sudo, for hosts where that command is sudo-rs too."""

from __future__ import annotations

# Ansible reads a plugin's options from this text alone, so it repeats those of ansible.builtin.sudo.
DOCUMENTATION = """
name: sudo
short_description: Become another user with sudo or sudo-rs
description:
  - It takes the settings of P(ansible.builtin.sudo#become), and also understands the password prompt of sudo-rs,
    which is the C(sudo) of Ubuntu from 25.10.
  - Ansible's own plugin learnt that prompt in ansible-core 2.21, which cannot manage Ubuntu 20.04.
author: The suribench maintainers (!UNKNOWN)
options:
  become_user:
    description: The user to become.
    default: root
    ini: [{section: privilege_escalation, key: become_user}, {section: sudo_become_plugin, key: user}]
    env: [{name: ANSIBLE_BECOME_USER}, {name: ANSIBLE_SUDO_USER}]
    vars: [{name: ansible_become_user}, {name: ansible_sudo_user}]
    keyword: [{name: become_user}]
  become_exe:
    description: The program to run.
    default: sudo
    ini: [{section: privilege_escalation, key: become_exe}, {section: sudo_become_plugin, key: executable}]
    env: [{name: ANSIBLE_BECOME_EXE}, {name: ANSIBLE_SUDO_EXE}]
    vars: [{name: ansible_become_exe}, {name: ansible_sudo_exe}]
    keyword: [{name: become_exe}]
  become_flags:
    description: Its options.
    default: -H -S -n
    ini: [{section: privilege_escalation, key: become_flags}, {section: sudo_become_plugin, key: flags}]
    env: [{name: ANSIBLE_BECOME_FLAGS}, {name: ANSIBLE_SUDO_FLAGS}]
    vars: [{name: ansible_become_flags}, {name: ansible_sudo_flags}]
    keyword: [{name: become_flags}]
  become_pass:
    description: The password that it asks for.
    type: str
    secret: true
    ini: [{section: sudo_become_plugin, key: password}]
    env: [{name: ANSIBLE_BECOME_PASS}, {name: ANSIBLE_SUDO_PASS}]
    vars: [{name: ansible_become_password}, {name: ansible_become_pass}, {name: ansible_sudo_pass}]
  sudo_chdir:
    description: The folder to run it in.
    type: string
    ini: [{section: sudo_become_plugin, key: chdir}]
    env: [{name: ANSIBLE_SUDO_CHDIR}]
    vars: [{name: ansible_sudo_chdir}]
"""

import re

from ansible.plugins.become import sudo


class BecomeModule(sudo.BecomeModule):
    fail = (*sudo.BecomeModule.fail, "sudo: Authentication failed, try again.")
    missing = (*sudo.BecomeModule.missing, "interactive authentication is required")

    def check_password_prompt(self, b_output: bytes) -> bool:
        # sudo-rs puts our prompt in brackets, and PAM's own, in the host's language, after it.
        bracketed = re.escape(f"[sudo: {self.prompt}] ".encode()) + rb"\S"
        return bool(super().check_password_prompt(b_output) or (self.prompt and re.search(bracketed, b_output)))
