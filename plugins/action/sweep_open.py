"""Open a results folder, or resume in one."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from ...analysis.suribench.store import read_trials
from ...analysis.suribench.text import counted
from ..plugin_utils.sweep.results import now, open_results
from ..plugin_utils.sweep.schedule import outstanding
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    ARGUMENTS: ClassVar = {
        "results": {"type": "str", "default": ""},
        "root": {"type": "str", "required": True},
        "attempts": {"type": "int", "required": True},
    }

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        design, found = self.kept("design"), self.kept("provenance")
        named = Path(args["results"]).expanduser().absolute() if args["results"] else None
        folder, lines = open_results(
            design, found, named, Path(args["root"]).expanduser().absolute(), self.playbook_pid
        )
        began = now()
        self.keep("run", {"folder": folder, "began": began, "attempts": args["attempts"]})

        due = outstanding(design.experiments, read_trials(folder), began, args["attempts"])
        kept = sum(experiment.repetitions for experiment in design.experiments) - len(due)
        resuming = f"{counted(kept, 'trial')} kept, " if kept else ""
        lines.append(f"Results in {folder}: {resuming}{counted(len(due), 'trial')} to run.")
        repetitions = [trial.repetition for trial in due]
        # The last rounds are for retries.
        rounds = list(range(min(repetitions), max(repetitions) + args["attempts"])) if due else []
        return {"changed": True, "say": "\n".join(lines), "folder": str(folder), "rounds": rounds}
