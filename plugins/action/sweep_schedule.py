"""Commit the trials that an earlier run could not, and share out those that are missing."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from ...analysis.suribench.store import read_trials
from ...analysis.suribench.text import counted
from ..plugin_utils.sweep import pending
from ..plugin_utils.sweep.dispatch import Dispatcher
from ..plugin_utils.sweep.progress import trial_range
from ..plugin_utils.sweep.results import discard_pending
from ..plugin_utils.sweep.step import Step

# Enough of sweep_next's ever longer waits to last a month.
WAITS = 150


class ActionModule(Step):
    ARGUMENTS: ClassVar = {
        "attempts": {"type": "int", "required": True},
        "busy_timeout_s": {"type": "float", "required": True},
        "tolerances": {"type": "dict", "required": True},
    }

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        run = self.kept("run")
        folder, pairs = run["folder"], run["pairs"]
        recovered = pending.commit_recovered(run["recoverable"], args["tolerances"])
        halves = {order["traffic"]["ticket"] for order in pending.open_orders(folder).values()}
        discard_pending(folder)
        lines = [f"Fetched {counted(len(recovered), 'trial')} that the last run had left on the hosts."] * bool(
            recovered
        )

        stored = read_trials(folder)
        design, patience = self.kept("design", pairs[0]), (args["attempts"], args["busy_timeout_s"])
        dispatcher = Dispatcher(design, pairs, folder, stored, run["began"], *patience)
        lines += dispatcher.settle()
        dispatcher.require_room()
        self.keep("dispatcher", dispatcher)

        settled = halves | {pending.ticket(trial.run, trial.id) for trial in stored}
        spent = [
            {"host": host, "ticket": ticket}
            for host, tickets in self.kept("unfetched").items()
            for ticket in settled.intersection(tickets)
        ]
        # The most turns that one pair can need: one for each attempt at each trial, and its waits for the others.
        rounds = len(dispatcher.schedule.blocks.owners) * args["attempts"] * len(pairs)
        turns = rounds * (len(dispatcher.labels) + WAITS * (len(pairs) > 1)) + 1
        # Disturbed trials use up no attempt, and each takes more than a second.
        turns = 2 * turns + args["busy_timeout_s"]
        say = "\n".join([*lines, _work_line(dispatcher, pairs)])
        return {"changed": True, "say": say, "spent": spent, "turns": math.ceil(turns ** (1 / 3))}


def _work_line(dispatcher: Dispatcher, pairs: list[str]) -> str:
    kept, (least, most) = dispatcher.kept - len(dispatcher.aside), dispatcher.outlook().trials_left
    resuming = f"{counted(kept, 'trial')} kept, " if kept else ""
    team = [pair for pair in pairs if pair in dispatcher.schedule.team]
    on = f" on {', '.join(team)}" if len(pairs) > 1 and least else ""
    return f"Results in {dispatcher.folder}: {resuming}{trial_range(least, most)} to run{on}."
