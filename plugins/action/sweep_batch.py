"""A few of a round's trials."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    ARGUMENTS: ClassVar = {"batch": {"type": "int", "required": True}}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        return {"trials": self.kept("batches")[args["batch"]]}
