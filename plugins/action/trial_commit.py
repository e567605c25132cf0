"""Judge a fetched trial, and make it part of the results by one rename."""

from __future__ import annotations

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar

from ...analysis.suribench.recorded import judge
from ...analysis.suribench.store import write_trial
from ..plugin_utils.sweep.progress import trial_line
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    ARGUMENTS: ClassVar = {
        "trial": {"type": "dict", "required": True},
        "unaccounted_tolerance": {"type": "float", "required": True},
        "drain_tolerance_s": {"type": "float", "required": True},
    }

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        asked = args["trial"]
        folder, place = Path(asked.pop("folder")), asked.pop("place")
        asked["run"] = place["run_began"]
        asked["tolerances"] = {"unaccounted": args["unaccounted_tolerance"], "drain_s": args["drain_tolerance_s"]}
        (folder / "asked.json").write_text(json.dumps(asked) + "\n")
        trial = judge(folder)
        write_trial(trial, folder)
        # After a power cut, a renamed folder may hold empty files; the record at least must be whole.
        with (folder / "trial.json").open() as record:
            os.fsync(record.fileno())
        folder.rename(folder.with_name(trial.id))
        elapsed = datetime.now(UTC) - datetime.fromisoformat(place["run_began"])
        return {"changed": True, "say": trial_line(trial, place, elapsed.total_seconds()), "status": trial.status}
