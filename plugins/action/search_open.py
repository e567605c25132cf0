"""Open a search's results folder, or resume in one."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, ClassVar

from ...analysis.suribench.text import counted
from ..plugin_utils.search.matrix import read_settings
from ..plugin_utils.search.run import Run, without_rate
from ..plugin_utils.sweep import provenance
from ..plugin_utils.sweep.busy import Disturbances
from ..plugin_utils.sweep.results import Choice, discard_pending, now, open_results
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    ARGUMENTS: ClassVar = {
        **Choice.ARGUMENTS,
        "attempts": {"type": "int", "required": True},
        "busy_timeout_s": {"type": "float", "required": True},
        "sender_cpus": {"type": "list", "elements": "int", "default": []},
    }

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        design, found = self.kept("design"), provenance.joined([self.kept("provenance")])
        without_rate(design)
        settings, hosts = read_settings(design.plan.matrix), design.hosts
        folder, lines = open_results(design, found, Choice.of(args), asdict(settings))
        discard_pending(folder)
        cores = len(set(args["sender_cpus"])) or max(1, len(hosts.facts[hosts.sender]["cpus"]) - 1)
        run = Run(
            settings, folder, now(), args["attempts"], cores, Disturbances(args["attempts"], args["busy_timeout_s"])
        )
        self.keep("design", design)
        self.keep("run", {"folder": folder, "began": run.began})
        self.keep("search", run)

        kept = len(list(folder.glob("trials/[!.]*")))
        lines.append(f"Results in {folder}{': ' + counted(kept, 'probe') + ' kept' if kept else ''}.")
        searches = [{"cell": experiment.id, "repetition": number} for experiment, number in run.searches(design)]
        return {"changed": True, "say": "\n".join(lines), "folder": str(folder), "searches": searches}
