"""Tell the module of this name which process the run is."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.ansible_internals import playbook_pid


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        return self._execute_module(module_args={**self._task.args, "holder": playbook_pid()}, task_vars=task_vars)
