"""Judge a fetched trial, and make it part of the results by one rename."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils.sweep.pending import commit
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    ARGUMENTS: ClassVar = {name: {"type": "dict", "required": True} for name in ("trial", "tolerances")}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        trial = commit(Path(args["trial"].pop("folder")), args["trial"], args["tolerances"])
        # A search has no dispatcher, and prints lines of its own.
        if not self.kept_file("dispatcher").exists():
            return {"changed": True, "status": trial.status}
        with self.changing("dispatcher") as dispatcher:
            line = dispatcher.note(trial)
        return {"changed": True, "say": line, "warn": trial.status != "ok", "status": trial.status}
