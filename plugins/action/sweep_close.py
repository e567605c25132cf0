"""Summarize a sweep, and mark it finished."""

from __future__ import annotations

from typing import Any

from ...analysis import suribench
from ..plugin_utils.sweep.results import close_results
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        folder = self.kept("run")["folder"]
        table = suribench.summarize(folder)
        close_results(folder)
        return {"changed": True, "say": f"\n{table}"}
