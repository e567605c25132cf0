"""Keep a second sweep of this controller off the hosts."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils.sweep.claims import claim
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    ARGUMENTS: ClassVar = {"machine_id": {"type": "str", "required": True}, "cache": {"type": "path", "required": True}}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        file = Path(args["cache"], "claims", Path(args["machine_id"]).name)
        claim(file, self.playbook_pid, f"The host {task_vars['inventory_hostname']}", f"a sweep in {Path.cwd()}")
        return {}
