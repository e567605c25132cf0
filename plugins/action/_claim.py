"""Run the module of this name, and judge whether a run that holds the host is over."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase

from ..plugin_utils.errors import InputError
from ..plugin_utils.results import claims


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            args = {**self._task.args, "holder": claims.this_run(f"a playbook in {Path.cwd()}")}
        except InputError as error:
            return {"failed": True, "msg": str(error)}
        result = self._execute_module(module_args=args, task_vars=task_vars)
        if "held" in result and claims.gives_way(result["held"], boolean(args.get("take_over", False))):
            result = self._execute_module(module_args={**args, "displaced": result["held"]["run"]}, task_vars=task_vars)
        return {"failed": True, "msg": claims.refusal("The host", result["held"])} if "held" in result else result
