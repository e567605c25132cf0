"""Keep a second sweep of this controller off the hosts."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils.sweep.claims import claim
from ..plugin_utils.sweep.design import digest
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    ARGUMENTS: ClassVar = {"hosts": {"type": "dict", "required": True}, "cache": {"type": "path", "required": True}}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        for name, facts in args["hosts"].items():
            # Hosts cloned from one image can share a machine id.
            file = Path(args["cache"], "claims", digest(facts["machine_id"], name))
            claim(file, self.playbook_pid, f"The host {name}", f"a sweep in {Path.cwd()}")
        return {}
