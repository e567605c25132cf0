"""The line that a user reads after each probe."""

from __future__ import annotations

from .....analysis.suribench.record import Trial
from .....analysis.suribench.saturation import busy_share
from .....analysis.suribench.search.probes import CEILING, Search, rate
from .....analysis.suribench.text import counted


def probe_line(label: str, search: Search, probe: Trial) -> str:
    kind, measures = probe.probe["kind"], probe.measures
    name = f"{label} #{probe.repetition}.{probe.attempt:<2} {kind:<7}".lstrip()
    if kind != CEILING:
        name += f" {rate(probe):>9,} packets/s for {probe.probe['seconds']:g} s:"
    if probe.status != "ok":
        return f"{name} {probe.status}: {probe.reason}"
    if kind == CEILING:
        return f"{name} {measures['achieved_pps']:>9,.0f} packets/s from {counted(probe.probe['replays'], 'replay')}"
    faults = [f"loss {measures['loss_percent']:.3g}%" if f == "loss" else f for f in search.faults(probe)]
    return f"{name} {busy_share(probe):.0%} busy, {', '.join(faults) or 'loss-free'}"
