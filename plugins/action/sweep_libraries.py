"""Name the Python libraries that the controller lacks, before anything imports them."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.controller import analysis_libraries, require_libraries
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        require_libraries(analysis_libraries(), "suribench")
        return {}
