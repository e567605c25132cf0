"""The kernel's notation for sets of CPUs, such as 2-13,30-41."""

from __future__ import annotations

from itertools import groupby
from typing import Iterable


def parse_cpu_list(text: str) -> list[int]:
    spans = [span.split("-") for span in text.split(",") if span]
    return [cpu for span in spans for cpu in range(int(span[0]), int(span[-1]) + 1)]


def format_cpu_list(cpus: Iterable[int]) -> str:
    runs = [[cpu for __, cpu in run] for __, run in groupby(enumerate(sorted(set(cpus))), lambda at: at[1] - at[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
