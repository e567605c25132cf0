"""Open a results folder, or resume in one."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.sweep import pending, provenance
from ..plugin_utils.sweep.likeness import require_alike
from ..plugin_utils.sweep.results import Choice, now, open_results
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    ARGUMENTS: ClassVar = {**Choice.ARGUMENTS, "receivers": {"type": "list", "elements": "str", "required": True}}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        pairs = args["receivers"]
        designs, found = ([self.kept(name, pair) for pair in pairs] for name in ("design", "provenance"))
        require_alike(designs, found)
        folder, lines = open_results(designs[0], provenance.joined(found), Choice.of(args))
        cells = {experiment.id for experiment in designs[0].experiments}
        orders = pending.recoverable(folder, cells, self.kept("unfetched"))
        self.keep("run", {"folder": folder, "began": now(), "pairs": pairs, "recoverable": orders})
        unfetched = [
            {"host": host, "ticket": order["traffic"]["ticket"], "folder": str(place)}
            for place, order in orders.items()
            for host in pending.hosts_of(order)
        ]
        said = {"say": "\n".join(lines)} if lines else {}
        return {"changed": True, "folder": str(folder), "unfetched": unfetched, **said}
