"""The next few trials of one pair."""

from __future__ import annotations

import time
from typing import Any, ClassVar

from ..module_utils.waiting import wait_until
from ..plugin_utils.sweep.step import Step

# A waiting task cannot see a host fail, so it returns now and then: after this long, or this share of its wait so far.
PATIENCE_S = 1
PATIENCE_SHARE = 0.1
POLL_S = 0.02


class ActionModule(Step):
    ARGUMENTS: ClassVar = {"alive": {"type": "list", "elements": "str", "required": True}}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        with self.changing("dispatcher") as dispatcher:
            lines = dispatcher.drop_lost(args["alive"]) + dispatcher.drop_if_busy(self.host)
            done = dispatcher.is_finished or self.host in dispatcher.lost or bool(dispatcher.refusal)
            trials = [] if done else dispatcher.orders(self.kept("design"))
            lane = dispatcher.lanes[self.host]
            lane.idle_since = None if trials else lane.idle_since or time.monotonic()
        if not done and not trials:
            self._await_news(max(PATIENCE_S, PATIENCE_SHARE * (time.monotonic() - lane.idle_since)))
        return {"trials": trials, "done": done, **({"say": "\n".join(lines), "warn": True} if lines else {})}

    def _await_news(self, seconds: float) -> None:
        """Other pairs' trials decide whether cells go on, and the pairs themselves may be lost."""
        seen = None

        def has_news() -> bool:
            nonlocal seen
            earlier, seen = seen, self.kept_file("dispatcher").stat().st_mtime_ns
            return seen != earlier and self.kept("dispatcher").has_news_for(self.host)

        wait_until(has_news, seconds, interval=POLL_S)
