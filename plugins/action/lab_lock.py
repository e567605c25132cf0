"""Tell the module of this name which process the run is."""

from __future__ import annotations

import os
from typing import Any

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        # Each task runs in a child of ansible-playbook.
        return self._execute_module(module_args={**self._task.args, "holder": os.getppid()}, task_vars=task_vars)
