"""All that relies on parts of Ansible that it does not promise to keep. tests/install runs them on each release.

Two files cannot be here, since Ansible or Python must find them by their place: playbooks/callback_plugins/default.py,
and roles/sweep/files/sitecustomize.py.
"""

from __future__ import annotations

import multiprocessing
import sys
from collections.abc import Mapping
from configparser import ConfigParser
from importlib import import_module
from pathlib import Path
from typing import Any

from ansible import constants, context
from ansible.errors import AnsibleError
from ansible.inventory.helpers import get_group_vars
from ansible.inventory.manager import InventoryManager
from ansible.plugins.loader import become_loader, connection_loader, filter_loader, lookup_loader, test_loader

from .controller import COLLECTION
from .errors import InputError

# In a task's result, this key makes Ansible's own callback print the result.
ALWAYS_SHOWN = "_ansible_verbose_always"
# Ansible's temporary folder is private to one ansible-playbook, and removed at its end.
RUN_FOLDER = Path(constants.DEFAULT_LOCAL_TMP)
# Where Ansible keeps each module once it has packed it for the hosts, under the module's Python name.
PACKED_MODULES = RUN_FOLDER / "ansiballz_cache"


def load_common_plugins() -> None:
    """Each task is a fork of the main process, and loads anew whatever that has not loaded."""
    filter_loader.get("suribench.lab.cables")
    test_loader.get("failed")
    become_loader.get("suribench.lab.sudo", class_only=True)
    lookup_loader.get("suribench.lab.cache_folder", class_only=True)


def playbook_pid() -> int:
    """Each task runs in a child of ansible-playbook."""
    return (multiprocessing.parent_process() or multiprocessing.current_process()).pid or 0


def is_unset(setting: str, **scope: Any) -> bool:
    return constants.config.get_config_value_and_origin(setting, **scope)[1] == "default"


def shipped() -> ConfigParser:
    """The collection's ansible.cfg, which Ansible reads only in a checkout."""
    parser = ConfigParser(interpolation=None)
    parser.read(COLLECTION / "ansible.cfg")
    return parser


def connection_defaults(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The host variables that stand in for ansible.cfg, on a host that has these."""
    # Loading the plugin defines its settings.
    connection_loader.get("ssh", class_only=True)
    ssh, ours = {"plugin_type": "connection", "plugin_name": "ssh"}, shipped()
    candidates: tuple[tuple[str, str, dict[str, str], Any], ...] = (
        ("ansible_pipelining", "pipelining", ssh, ours.getboolean("connection", "pipelining")),
        ("ansible_ssh_args", "ssh_args", ssh, ours.get("ssh_connection", "ssh_args")),
        ("ansible_python_interpreter", "INTERPRETER_PYTHON", {}, ours.get("defaults", "interpreter_python")),
    )
    unset = {
        name: value for name, setting, scope, value in candidates if is_unset(setting, variables=variables, **scope)
    }
    return unset | become_defaults(variables)


def become_defaults(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The command line's method defaults to the configured one."""
    if "ansible_become_method" in variables or context.CLIARGS.get("become_method") != "sudo":
        return {}
    return {"ansible_become_method": shipped().get("privilege_escalation", "become_method")}


def ppa_server() -> str:
    """Ansible's default, which deb822_repository does not offer."""
    return str(import_module("ansible.modules.apt_repository").UbuntuSourcesList.PPA_URI)


def poll_as_shipped() -> None:
    if is_unset("DEFAULT_INTERNAL_POLL_INTERVAL"):
        constants.DEFAULT_INTERNAL_POLL_INTERVAL = shipped().getfloat("defaults", "internal_poll_interval")


def refuse_unreadable(loader: Any, sources: list[str]) -> None:
    """Unless it is told otherwise, Ansible only warns of such an inventory, and goes on with whatever hosts it has."""
    if is_unset("INVENTORY_ANY_UNPARSED_IS_FAILED"):
        # This process ends with the task, and the setting with it.
        constants.INVENTORY_ANY_UNPARSED_IS_FAILED = True
        try:
            InventoryManager(loader, sources)
        except AnsibleError as error:
            raise InputError(f"{error}. Check its name, and the warnings above.") from None


def is_default_inventory(sources: list[str]) -> bool:
    named = any(source in argument for source in sources for argument in sys.argv)
    return is_unset("DEFAULT_HOST_LIST") and sources == constants.DEFAULT_HOST_LIST and not named


def read_inventory(loader: Any, file: Path) -> dict[str, tuple[list[str], dict[str, Any]]]:
    """Each host's groups and variables."""
    hosts = InventoryManager(loader, [str(file)]).get_hosts()
    return {h.name: ([g.name for g in h.get_groups()], get_group_vars(h.get_groups()) | h.vars) for h in hosts}
