"""Find the pairs whose hosts have all answered."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.errors import InputError
from ..plugin_utils.sweep.step import Step


class ActionModule(Step):
    ARGUMENTS: ClassVar = {"pairs": {"type": "dict", "required": True}, "cleared": {"type": "dict", "required": True}}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        answers = {name: result for name, result in args["cleared"].items() if "run" in result}
        whole = [pair for pair, senders in args["pairs"].items() if {pair, *senders} <= answers.keys()]
        if not whole:
            raise InputError("No pair has all its hosts within reach. Mend that, and run the same command again.")
        hosts = [name for pair in whole for name in (pair, *args["pairs"][pair])]
        self.keep("unfetched", {name: answers[name]["unfetched"] for name in hosts})
        lines = [f"The pair of {pair} does not answer, and is left out." for pair in args["pairs"] if pair not in whole]
        return {"hosts": hosts, **({"say": "\n".join(lines), "warn": True} if lines else {})}
