"""The clock test: time cpuid and rdtsc in each setup, on each receiver."""

from __future__ import annotations

import json
import statistics
from datetime import datetime

from ....analysis.suribench.record import FORMAT, Trial
from ....analysis.suribench.text import aligned
from ..design.design import Design
from ..design.hosts import Json
from ..results.folder import Choice
from .base import Campaign, Ending, Pair, Request, Turn

# The other factors do not affect the cost of cpuid and rdtsc.
TELLING = ("setup", "cpus", "tuning", "kernel", "kernel_args")
HEADINGS = {"pair": "cpuid + rdtsc", "cpuid": "cpuid", "rdtsc": "rdtsc"}


class ClockTest(Campaign):
    name, stores_trials = "rdtsc", False

    def open(self, designs: list[Design], found: list[Json], choice: Choice) -> list[str]:
        self.folder = choice.named or choice.root / f"rdtsc-{datetime.now():%Y%m%d-%H%M%S}"
        self.receivers = {pair: own["hosts"][pair] for pair, own in zip(self.pairs, found, strict=True)}
        self.places = {design.hosts.receiver: _places(design) for design in designs}
        self.timings: dict[str, list[Json]] = {}
        return []

    def begin(self, design: Design, stored: list[Trial]) -> list[str]:
        return []

    def next(self, pair: Pair) -> Turn:
        if (receiver := pair.design.hosts.receiver) in self.timings:
            return Turn(done=True)
        self.timings[receiver] = []
        return Turn([Request(cell, steps="rdtsc", commits=False) for cell in self.places[receiver]])

    def note_reading(self, receiver: str, cell: str, reading: Json) -> None:
        medians = {name: statistics.median(each) for name, each in reading["nanoseconds"].items()}
        self.timings[receiver].append({**reading, "cell": self.places[receiver][cell], "median_ns": medians})

    def close(self) -> Ending:
        text, failure = "", None
        for receiver, timings in self.timings.items():
            rows = [[f"{receiver}: nanoseconds (95% interval)", *HEADINGS.values()]]
            rows += [[t["cell"], *(_figure(t["nanoseconds"][name]) for name in HEADINGS)] for t in timings]
            text += "\n".join(["", *aligned(rows, left=[0]), ""])
            if len(timings) < len(self.places[receiver]):
                failure = f"{receiver} failed before its last setup was timed. Run the same command again."
            elif (file := self.folder / f"rdtsc-{receiver}.json").exists():
                failure = f"{file} exists, and was kept. Give results= a new folder."
            else:
                self.folder.mkdir(parents=True, exist_ok=True)
                record = {"format": FORMAT, "receiver": self.receivers[receiver], "cells": timings}
                file.write_text(json.dumps(record, indent=1))
                text += f"\nResults: {file}\n"
        return Ending(text.rstrip(), failure)


def _places(design: Design) -> dict[str, str]:
    """One cell for each label, by its id."""
    cells, by_label = sorted(design.cells.values(), key=lambda cell: cell.boot), dict[str, str]()
    named = [name for name in TELLING if name == "setup" or len({cell.factors[name] for cell in cells}) > 1]
    for cell in cells:
        label = " ".join(f"{name}={cell.factors[name]}" for name in named if cell.factors[name])
        is_emulated = (guest := cell.engine["guest"]) is not None and guest["accelerator"] == "emulation"
        by_label.setdefault(label + " (emulated)" * is_emulated, cell.id)
    return {cell: label for label, cell in by_label.items()}


def _figure(batches: list[float]) -> str:
    from ....analysis.suribench.stats import median_interval

    low, high = median_interval(sorted(batches))  # type: ignore[arg-type]
    return f"{statistics.median(batches):,.1f} ({low:,.1f} to {high:,.1f})"


CAMPAIGN = ClockTest
