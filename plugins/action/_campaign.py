"""The controller's steps in a running campaign."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from ...analysis.suribench.store import read_trials
from ...analysis.suribench.text import counted
from ..module_utils.order import Timeouts, Tolerances
from ..module_utils.waiting import wait_until
from ..plugin_utils.actions import ControllerAction, Result, say
from ..plugin_utils.campaigns import campaign_named
from ..plugin_utils.campaigns.base import Pair
from ..plugin_utils.campaigns.run import Run
from ..plugin_utils.results import pending
from ..plugin_utils.results.folder import Choice
from ..plugin_utils.state import DESIGN, KEPT_LOGS, PLAN, PROVENANCE, RUN

# A waiting task cannot see a host fail, so it returns now and then: after this long, or this share of its wait so far.
PATIENCE_S = 1
PATIENCE_SHARE = 0.1
POLL_S = 0.02
# roles/sweep/tasks/main.yml explains why turns come in batches.
FIRST_TURNS = 8
MOST_TURNS = 500


class ActionModule(ControllerAction):
    def open(
        self, campaign: str, pairs: list[str], results: str, root: str, take_over: bool, attempts: int, busy_s: float
    ) -> Result:
        """Open the results, and list the logs that hosts have kept of their unfinished trials."""
        run = Run(campaign_named(campaign)(pairs, attempts, busy_s))
        named, below = (Path(path).expanduser().absolute() for path in (results, root))
        lines = self._record(run, pairs, Choice(named if results else None, below, take_over))
        if run.campaign.stores_trials:
            run.left_open = pending.open_orders(run.campaign.folder)
            run.recoverable = pending.recoverable(run.left_open, run.campaign.labels, KEPT_LOGS.kept())
        RUN.keep(run)
        unfetched = [
            {"host": host, "ticket": order["ticket"], "folder": order["folder"]}
            for order in run.recoverable
            for host in pending.hosts_of(order)
        ]
        return {"unfetched": unfetched, **say(lines)}

    def begin(self) -> Result:
        """Commit those trials, and list the logs that the hosts need keep no longer."""
        with RUN.changing() as run:
            campaign, stored = run.campaign, []
            fetched = sum(map(pending.commit_recovered, run.recoverable))
            damaged = len(run.recoverable) - fetched
            lines = [f"Fetched {counted(fetched, 'trial')} that the last run had left on the hosts."] * bool(fetched)
            lines += [f"The hosts' logs of {counted(damaged, 'trial')} were damaged. They will be run again."] * bool(
                damaged
            )
            if campaign.stores_trials:
                pending.discard_pending(campaign.folder)
                stored = read_trials(campaign.folder)
            lines += campaign.begin(DESIGN.of(campaign.pairs[0]).kept(), stored)
            settled, run.left_open, run.recoverable = {order["ticket"] for order in run.left_open}, [], []
        if kept := [{"host": host, "ticket": ticket} for host, own in KEPT_LOGS.kept().items() for ticket in own]:
            settled |= {pending.ticket(trial.run, trial.id) for trial in stored}
        return {"spent": [logs for logs in kept if logs["ticket"] in settled], **say(lines)}

    def next(self, alive: list[str], sender_cpus: list[int], timeouts: Timeouts, tolerances: Tolerances) -> Result:
        """Return this receiver's next orders, or tell it to stage new cells first, or that it is done."""
        pair = Pair(DESIGN.of(self.host).kept(), alive, sender_cpus)
        with RUN.changing() as run:
            run.turns[self.host] = turns = run.turns.get(self.host, 0) + 1
            result = {"orders": [], "stage": True, "done": False, "ahead": min(FIRST_TURNS + 2 * turns, MOST_TURNS)}
            if (staged := len(pair.design.plan.matrix.cells)) < run.planned_cells:
                return result
            if run.recorded[self.host] < staged:
                others = [other for other, cells in run.recorded.items() if cells == staged]
                self._record(run, [*others, self.host], Choice(run.campaign.folder, run.campaign.folder))
            turn = run.campaign.next(pair)
            if turn.new_cells:
                PLAN.keep(plan := PLAN.kept().with_cells(turn.new_cells))
                run.planned_cells = len(plan.matrix.cells)
            orders = run.orders(turn.requests, pair, timeouts, tolerances)
            waits, since = not (orders or turn.new_cells or turn.done), run.idle_since.pop(self.host, time.monotonic())
            if waits:
                run.idle_since[self.host] = since
        if waits:
            self._await_news(max(PATIENCE_S, PATIENCE_SHARE * (time.monotonic() - since)))
        return {**result, "orders": orders, "stage": False, "done": turn.done, **say(turn.warnings, warn=True)}

    def commit(self, folder: str) -> Result:
        """Judge a fetched trial, store it, and hand it to the campaign."""
        trial = pending.commit(Path(folder))
        with RUN.changing() as run:
            return {"changed": True, **say(run.campaign.note(trial), warn=trial.status != "ok")}

    def note(self, cell: str, reading: dict[str, Any]) -> Result:
        with RUN.changing() as run:
            run.campaign.note_reading(self.host, cell, reading)
        return {}

    def close(self) -> Result:
        text, failure = RUN.kept().campaign.close()
        return {"changed": True, **say([text]), **({"failed": True, "msg": failure} if failure else {})}

    def _record(self, run: Run, pairs: list[str], choice: Choice) -> list[str]:
        designs = [DESIGN.of(pair).kept() for pair in pairs]
        run.recorded.update(dict.fromkeys(pairs, len(designs[0].plan.matrix.cells)))
        return run.campaign.open(designs, [PROVENANCE.of(pair).kept() for pair in pairs], choice)

    def _await_news(self, seconds: float) -> None:
        """Wait until another pair's trial gives this pair more to do, or another pair is lost."""
        seen = None

        def has_news() -> bool:
            nonlocal seen
            earlier, seen = seen, RUN.file.stat().st_mtime_ns
            return seen != earlier and RUN.kept().campaign.has_news_for(self.host)

        wait_until(has_news, seconds, interval=POLL_S)
