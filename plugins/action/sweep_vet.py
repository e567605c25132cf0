"""Accept or refuse a design, by what Suricata said when it tested it."""

from __future__ import annotations

from typing import Any, ClassVar

from ...analysis.suribench.text import aligned, counted
from ..plugin_utils.sweep import provenance
from ..plugin_utils.sweep.step import Step
from ..plugin_utils.sweep.vetting import vet

REJECTED_RULES_SHOWN, WIDEST = 5, 48


class ActionModule(Step):
    ARGUMENTS: ClassVar = {"tests": {"type": "dict", "required": True}, "found": {"type": "dict", "required": True}}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        design = self.kept("design")
        found = provenance.describe(design, vet(design, args["tests"], args["found"]))
        self.keep("design", design)
        self.keep("provenance", found)
        lines = []
        for label, base in found["base_configs"].items():
            rows = [[_cut(text) for text in row] for row in [["setting", "yours", "in the trial"], *base["changes"]]]
            lines += [f"{label}: yours, and in the trial", *(f"  {line}" for line in aligned(rows, range(3)))]
        for label, rules in found["rules"].items():
            if rejected := rules["rejected"]:
                lines.append(f"Suricata rejected {counted(len(rejected), 'rule')} of {label}, and runs without:")
                lines += [f"  {rule}" for rule in rejected[:REJECTED_RULES_SHOWN]]
                lines += ["  ... sweep.json lists them all."] * (len(rejected) > REJECTED_RULES_SHOWN)
        return {"say": "\n".join(lines)} if lines else {}


def _cut(text: str) -> str:
    """The report has it whole."""
    return text if len(text) <= WIDEST else f"{text[: WIDEST - 3]}..."
