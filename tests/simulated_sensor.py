"""A sensor and a sender that exist only as arithmetic, for searches without a lab."""

import json
import random
from dataclasses import asdict, dataclass, field

from suribench.record import FORMAT, Thread, Trial
from suribench.search import CEILING, SHORT, Search, Settings
from suribench.store import write_trial

SETTINGS = Settings(min_pps=500, max_pps=None, resolution=0.02, probe_s=10, short_s=2.5)
FRAME_BYTES = 800


@dataclass
class Sensor:
    """From `bursts` of its capacity on, it loses a little. Beyond its capacity the ring fills and overflows."""

    capacity: float
    ceiling: float = 250_000
    ring: int = 2048
    bursts: float = 1
    noise: float = 0
    skipped: float = 0
    dice: random.Random = field(default_factory=lambda: random.Random(1))

    def probe(self, kind, pps, seconds, attempt=1, earlier=0):
        order = {"kind": kind, "pps": pps, "seconds": seconds, "replays": 1, "earlier": earlier}
        trial = Trial(f"p{attempt}", {}, repetition=1, attempt=attempt, probe=order)
        achieved = self.ceiling if kind == CEILING else min(pps, self.ceiling)
        trial.measures = {"achieved_pps": achieved, "achieved_mbps": achieved * FRAME_BYTES * 8e-6}
        if kind == CEILING:
            return trial
        capacity, sent = self.capacity * self.dice.gauss(1, self.noise), pps * seconds
        excess = max(0, pps - capacity) * seconds
        lost = round(max(0, excess - self.ring) + 0.002 * sent * (pps > self.bursts * capacity and self.bursts < 1))
        drain_s, busy = min(excess, self.ring) / capacity, min(100, 100 * pps / capacity)
        trial.measures |= {"sent": sent, "decoded": sent - lost, "bypassed": 0, "engine_bypassed": self.skipped * sent}
        trial.measures |= {"loss_percent": 100 * lost / sent, "drain_s": drain_s, "traffic_s": seconds}
        trial.measures["cpu_percent"] = busy
        trial.threads = [Thread("W#01", cpu_percent=busy)]
        trial.shortfalls = ["loss"] * bool(lost) + ["backlog"] * (drain_s > 0.05)
        trial.loss_free = not trial.shortfalls
        if achieved < pps:
            trial.status, trial.cause, trial.reason = "invalid", "sender_rate", "The sender missed the rate."
        return trial


def run_search(sensor, next_probe, settings=SETTINGS, probes=()):
    probes = list(probes)
    while step := next_probe(Search(settings, probes)):
        assert len(probes) < 60, [probe.probe for probe in probes]
        seconds = settings.short_s if step.kind == SHORT else settings.probe_s
        probes.append(sensor.probe(step.kind, step.pps, seconds, len(probes) + 1))
    return Search(settings, probes)


def store_searches(folder, searches):
    """`searches` has a list of repetitions for each tuning."""
    cells = [{"id": name, "factors": {"tuning": name}, "repetitions": len(runs)} for name, runs in searches.items()]
    (folder / "trials").mkdir(parents=True)
    settings = asdict(next(iter(searches.values()))[0].settings)
    (folder / "sweep.json").write_text(json.dumps({"format": FORMAT, "cells": cells, "search": settings}))
    for name, runs in searches.items():
        for repetition, search in enumerate(runs, 1):
            for probe in search.probes:
                probe.cell, probe.factors, probe.repetition = name, {"tuning": name}, repetition
                probe.id = f"{name}-r{repetition}-p{probe.attempt}"
                (folder / "trials" / probe.id).mkdir()
                write_trial(probe, folder / "trials" / probe.id)
    return folder
