"""The collection's ansible.cfg, which Ansible reads only in a checkout, for the settings that the user left alone."""

from __future__ import annotations

from collections.abc import Mapping
from configparser import ConfigParser
from typing import Any

from ansible import constants
from ansible.plugins.loader import connection_loader

from .controller import COLLECTION


def is_unset(setting: str, **scope: Any) -> bool:
    return constants.config.get_config_value_and_origin(setting, **scope)[1] == "default"


def shipped() -> ConfigParser:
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
    return {
        name: value for name, setting, scope, value in candidates if is_unset(setting, variables=variables, **scope)
    }
