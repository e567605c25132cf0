"""Summarize a sweep, and mark it finished."""

from __future__ import annotations

from typing import Any

from ...analysis import suribench
from ...analysis.suribench.store import read_trials
from ..plugin_utils.errors import InputError
from ..plugin_utils.sweep.results import close_results, release_results
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        folder, lines, lost = self.kept("run")["folder"], [], {}
        # A search has no dispatcher.
        dispatcher = self.kept("dispatcher") if self.kept_file("dispatcher").exists() else None
        if refusal := (dispatcher or self.kept("search")).refusal:
            # For each trial's reason. The summary is not shown: it would read as a verdict.
            suribench.summarize(folder)
            raise InputError(refusal)
        if dispatcher:
            if not dispatcher.is_finished:
                raise InputError("The sweep stopped before its last trial. Run the same command again to resume.")
            lines, lost = dispatcher.settle(), dispatcher.lost
        elif unanswered := self.kept("search").unanswered:
            why = f"{unanswered} of the searches found no answer, and trials.csv has each probe's reason."
            say = f"\n{suribench.summarize(folder)}"
            return {"failed": True, "say": say, "msg": f"{why} Mend that, and run the same command again to resume."}
        trials = read_trials(folder)
        close_results(folder, trials, lost)
        result = {"changed": True, "say": "\n".join(["", suribench.summarize(folder), *lines])}
        release_results(folder)
        if dispatcher and not any(trial.status == "ok" or trial.out_of_memory for trial in trials):
            return {
                **result,
                "failed": True,
                "msg": f"No trial is valid. {folder / 'trials.csv'} has each one's reason.",
            }
        return result
