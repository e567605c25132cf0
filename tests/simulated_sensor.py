"""A sensor and a sender that exist only as arithmetic, for searches without a lab."""

import json
import random
from dataclasses import asdict, dataclass, field

from ansible_collections.suribench.lab.analysis.suribench.record import FORMAT, Thread, Trial
from ansible_collections.suribench.lab.analysis.suribench.search.measured import MeasuredSearch
from ansible_collections.suribench.lab.analysis.suribench.search.probes import CEILING, FULL, Settings
from ansible_collections.suribench.lab.analysis.suribench.store import write_trial
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.search.choosing import next_probe

SETTINGS = Settings(min_pps=500, max_pps=None, resolution=0.02, probe_s=10, short_s=2.5)
FRAME_BYTES, FIRST_PPS = 800, 200_000


@dataclass
class Sensor:
    """From `bursts` of its capacity on, it loses a little. Beyond its capacity the ring fills and overflows."""

    capacity: float
    ceiling: float = 250_000
    ring: int = 2048
    bursts: float = 1
    noise: float = 0
    skipped: float = 0
    # Below 1, waking makes a worker busier than its share of the capacity.
    curve: float = 0.5
    dice: random.Random = field(default_factory=lambda: random.Random(1))

    def probe(self, kind, pps, seconds, attempt=1, earlier=0):
        order = {"kind": kind, "pps": pps, "seconds": seconds, "replays": 1, "earlier": earlier}
        trial = Trial(f"p{attempt}", {}, repetition=1, attempt=attempt, probe=order)
        achieved = self.ceiling if kind == CEILING else min(pps, self.ceiling)
        trial.measures = {"achieved_pps": achieved, "achieved_mbps": achieved * FRAME_BYTES * 8e-6, "lost_time_s": 0}
        if kind == CEILING:
            return trial
        capacity, sent = self.capacity * self.dice.gauss(1, self.noise), pps * seconds
        excess = max(0, pps - capacity) * seconds
        lost = round(max(0, excess - self.ring) + 0.002 * sent * (pps > self.bursts * capacity and self.bursts < 1))
        drain_s, busy = min(excess, self.ring) / capacity, 100 * min(1, pps / capacity) ** self.curve
        trial.measures |= {"sent": sent, "decoded": sent - lost, "dropped": lost, "bypassed": 0}
        trial.measures |= {"loss_percent": 100 * lost / sent, "drain_s": drain_s, "traffic_s": seconds}
        trial.measures |= {"cpu_percent": busy, "busiest_percent": busy, "ring_packets": self.ring}
        trial.measures["engine_bypassed"] = self.skipped * sent
        trial.threads = [Thread("W#01", sent - lost, busy, dropped=lost, busy_percent=busy)]
        trial.shortfalls = ["loss"] * bool(lost) + ["backlog"] * (drain_s > 0.05)
        trial.loss_free = not trial.shortfalls
        if achieved < pps:
            trial.status, trial.cause, trial.reason = "invalid", "sender_rate", "The sender missed the rate."
        return trial


def run_search(sensor, settings=SETTINGS, probes=()):
    probes = list(probes)
    while step := next_probe(MeasuredSearch(settings, probes), FIRST_PPS):
        assert len(probes) < 40, [(probe.probe["kind"], probe.probe["pps"], probe.shortfalls) for probe in probes]
        probes.append(sensor.probe(step.kind, step.pps, settings.probe_s if step.kind == FULL else 1, len(probes) + 1))
    return MeasuredSearch(settings, probes)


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
