"""Tell the module of this name which process the run is."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.ansible_internals import playbook_pid
from ..plugin_utils.controller import is_linux


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        if not is_linux():
            why = f"The lab {self._task.args.get('name')} needs a controller with Debian or Ubuntu."
            return {"failed": True, "msg": f"{why} From this one, name hosts of your own with -i INVENTORY."}
        return self._execute_module(module_args={**self._task.args, "holder": playbook_pid()}, task_vars=task_vars)
