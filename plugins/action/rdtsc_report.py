"""Store and show the times of cpuid and rdtsc."""

from __future__ import annotations

import json
import statistics
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

from ...analysis.suribench.record import FORMAT
from ...analysis.suribench.text import aligned
from ..plugin_utils.errors import InputError
from ..plugin_utils.sweep.step import Step

HEADINGS = {"pair": "cpuid + rdtsc", "cpuid": "cpuid", "rdtsc": "rdtsc"}


class ActionModule(Step):
    ARGUMENTS: ClassVar = {
        "timings": {"type": "list", "elements": "dict", "required": True},
        "results": {"type": "str", "default": ""},
        "root": {"type": "str", "required": True},
    }

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        folder = Path(args["results"] or Path(args["root"], f"rdtsc-{datetime.now():%Y%m%d-%H%M%S}")).expanduser()
        file = folder.absolute() / f"rdtsc-{self.host}.json"
        rows = [[f"{self.host}: nanoseconds (95% interval)", *HEADINGS.values()]]
        for timing in args["timings"]:
            timing["median_ns"] = {name: statistics.median(each) for name, each in timing["nanoseconds"].items()}
            rows.append([timing["cell"], *(_figure(timing["nanoseconds"][name]) for name in HEADINGS)])
        table = "\n".join(aligned(rows, left=[0]))
        if file.exists():
            raise InputError(f"{file} exists, and was kept. Give results= a new folder. This run found:\n{table}")
        folder.mkdir(parents=True, exist_ok=True)
        receiver = self.kept("provenance")["hosts"][self.host]
        file.write_text(json.dumps({"format": FORMAT, "receiver": receiver, "cells": args["timings"]}, indent=1))
        return {"changed": True, "say": f"\n{table}\n\nResults: {file}"}


def _figure(batches: list[float]) -> str:
    from ...analysis.suribench.stats import median_interval

    low, high = median_interval(sorted(batches))  # type: ignore[arg-type]
    return f"{statistics.median(batches):,.1f} ({low:,.1f} to {high:,.1f})"
