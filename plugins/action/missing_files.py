"""Run module missing_files with the sizes that only the controller knows."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils.sweep.room import least_log_bytes
from ..plugin_utils.sweep.step import Step

# The logs, and the archive in which they are fetched.
COPIES_OF_LOGS = 2


class ActionModule(Step):
    _requires_connection = True
    ARGUMENTS: ClassVar = {
        "files": {"type": "list", "elements": "str", "required": True},
        "folder": {"type": "str", "required": True},
    }

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        args["sizes"] = [Path(file).stat().st_size for file in args["files"]]
        if self.kept_file("design").exists():
            args["log_bytes"] = COPIES_OF_LOGS * max(map(least_log_bytes, self.kept("design").experiments))
        return self._execute_module(module_args=args, task_vars=task_vars)
