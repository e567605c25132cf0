"""Fit the plan to the hosts, and render each cell's configuration."""

from __future__ import annotations

import secrets
from pathlib import Path
from typing import Any, ClassVar

from ansible.template import trust_as_template

from ..plugin_utils.sweep.design import Designer
from ..plugin_utils.sweep.hosts import Hosts
from ..plugin_utils.sweep.step import Step, plain
from ..plugin_utils.sweep.vetting import lookups


class ActionModule(Step):
    ARGUMENTS: ClassVar = {
        "template": {"type": "str", "required": True},
        "receiver": {"type": "str", "required": True},
        "sender": {"type": "str", "required": True},
        "more_senders": {"type": "list", "elements": "str", "default": []},
        "facts": {"type": "dict", "required": True},
        "builds": {"type": "dict", "required": True},
        "tuning_profiles": {"type": "dict", "default": {}},
        "kernel_arguments": {"type": "list", "elements": "str", "default": []},
        "allow_reboot": {"type": "bool", "default": False},
        "shared_machine": {"type": "bool", "default": False},
    }

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        template = trust_as_template(Path(self._find_needle("templates", args.pop("template"))).read_text())

        def render(variables: dict[str, Any]) -> str:
            return plain(self._templar.copy_with_new_env(available_variables=variables).template(template))

        design = Designer(self.kept("plan"), Hosts(**args), render).run()
        self.keep("design", design)
        return {
            "configs": design.configs,
            "tests": design.tests,
            "lookups": lookups(design),
            "equipment": design.equipment,
            "probes": _probes(design.hosts, design.plan.needs["nics"]),
            "nonce": secrets.token_hex(8),
        }


def _probes(hosts: Hosts, nics: int) -> list[dict[str, str]]:
    """The steps of module cable_probe."""
    steps = []
    for sender, source, target in hosts.cables(nics):
        there = {"host": hosts.receiver, "interface": target, "peer": f"{source} on {sender}"}
        here = {"host": sender, "interface": source, "peer": f"{target} on {hosts.receiver}"}
        steps += [{"step": "listen", **there}, {"step": "send", **here}, {"step": "verify", **there}]
    return steps
