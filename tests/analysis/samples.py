"""Made-up logs and sweeps whose right answers are known."""

import csv
import json
import random
from itertools import product

from ansible_collections.suribench.lab.analysis.suribench.ledger import close_ledger
from ansible_collections.suribench.lab.analysis.suribench.record import Series, Thread, Trial
from ansible_collections.suribench.lab.analysis.suribench.store import write_trial

RULE = "-" * 84


def counters(decoded, dropped=0, alerts=0, **others):
    return {
        "capture.kernel_packets": decoded + dropped,
        "capture.kernel_drops": dropped,
        "decoder.pkts": decoded,
        "decoder.bytes": 100 * decoded,
        "detect.alert": alerts,
        **others,
        "flow.memuse": 7_000_000,
    }


def _nested(values):
    tree = {}
    for name, value in values.items():
        group, key = name.split(".", 1)
        tree.setdefault(group, {})[key] = value
    return tree


def eve_record(uptime, totals, threads=None):
    stats = {"uptime": uptime, **_nested(totals)}
    if threads:
        stats["threads"] = {name: _nested(values) for name, values in threads.items()}
    event = {"timestamp": "2024-01-01T00:00:00.000000+0000", "event_type": "stats", "stats": stats}
    return json.dumps(event, separators=(",", ":")) + "\n"


def stats_record(uptime, totals, threads=None):
    rows = [
        f"{name:<45} | {thread:<25} | {value}\n"
        for thread, values in {"Total": totals, **(threads or {})}.items()
        for name, value in values.items()
        if value
    ]
    date = f"Date: 1/1/2024 -- 00:00:00 (uptime: 0d, 00h {uptime // 60:02}m {uptime % 60:02}s)"
    return f"{RULE}\n{date}\n{RULE}\n{'Counter':<45} | {'TM Name':<25} | Value\n{RULE}\n{''.join(rows)}"


def replay_log(sent, failed=0):
    return (
        f"Actual: {sent} packets ({100 * sent} bytes) sent in 2.00 seconds\n"
        f"Rated: {50 * sent}.0 Bps, 1.00 Mbps, {sent / 2:.2f} pps\n"
        f"Statistics for network device: tx0\n\tSuccessful packets:        {sent}\n"
        f"\tFailed packets:            {failed}\n\tTruncated packets:         0\n"
    )


def write_logs(folder, decoded, dropped=0, sent=None, **others):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "eve.json").write_text(eve_record(1, counters(0)) + eve_record(5, counters(decoded, dropped, **others)))
    if sent is not None:
        (folder / "tcpreplay.log").write_text(replay_log(sent))


def trial(sent=100_000, dropped=0, shortfalls=(), status="ok", details=None, **measures):
    """A trial as a sweep records it; `details` are further fields of the record."""
    if status != "ok":
        return Trial("", {}, status=status, measures=measures, **(details or {}))
    decoded = sent - dropped - measures.get("lost_upstream", 0)
    terms = {"sent": sent, "captured": decoded + dropped, "decoded": decoded, "dropped": dropped, "bypassed": 0}
    measures = terms | {"lost_upstream": 0, "alerts": 40, "cpu_percent": 50.0, "memory_mib": 80.0} | measures
    measures.setdefault("lost_time_s", 0)
    close_ledger(measures)
    shortfalls = ["loss"] * (decoded < sent) + list(shortfalls)
    return Trial("", {}, measures=measures, loss_free=not shortfalls, shortfalls=shortfalls, **(details or {}))


def trials(count=6, cpu=50.0, **settings):
    """Alike but for a little noise in CPU."""
    return [trial(cpu_percent=cpu + repetition / 10, **settings) for repetition in range(count)]


def write_sweep(folder, cells, provenance=None):
    """`cells` is a list of (factors, trials)."""
    plan = []
    for index, (factors, attempts) in enumerate(cells):
        plan.append({"id": f"c{index}", "factors": factors, "repetitions": 6})
        for repetition, attempt in enumerate(attempts, start=1):
            attempt.id, attempt.cell, attempt.factors = f"c{index}-{repetition}", f"c{index}", factors
            attempt.repetition, attempt.attempt = repetition, 1
            (folder / "trials" / attempt.id).mkdir(parents=True)
            write_trial(attempt, folder / "trials" / attempt.id)
    sweep = {"format": 1, "suribench": "0.1.0", "matrix": {"name": "sample"}, "cells": plan}
    folder.mkdir(exist_ok=True)
    (folder / "sweep.json").write_text(json.dumps(sweep | {"provenance": provenance or {}}))
    return folder


def write_full_sweep(folder, axes, provenance=None):
    """Every combination of `axes`, which include pps and threads, with data for every figure."""
    noise = random.Random(1)
    combinations = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    cells = [(factors, [_modelled(factors, noise) for __ in range(6)]) for factors in combinations]
    return write_sweep(folder, cells, provenance)


def _modelled(factors, noise):
    rate, workers = factors["pps"], factors["threads"]
    use = rate / (30_000 * workers**0.8 * noise.uniform(0.95, 1.05))
    sent, cpu = 10 * rate, 100 * workers * min(use, 1)
    dropped = round(sent * max(1 - 1 / use, 0))
    seconds = list(range(11))
    totals = {"captured": sent, "decoded": sent - dropped, "dropped": dropped}
    levels = {"cpu_percent": cpu, "memory_mib": 60 + 10 * workers, "sender_cpu_percent": 30, "sender_memory_mib": 25}
    series = {name: Series(seconds, [total * second / 10 for second in seconds]) for name, total in totals.items()}
    series |= {name: Series(seconds, [noise.gauss(level, 1) for __ in seconds]) for name, level in levels.items()}
    shares = [noise.uniform(0.7, 1.3) / workers for __ in range(workers)]
    threads = [Thread(f"W#{n:02}", round(share * sent), share * cpu) for n, share in enumerate(shares, start=1)]
    alerts = {"alerts": round(40 * (1 - dropped / sent)), "alerts_expected": 40}
    return trial(sent, dropped, details={"series": series, "threads": threads}, cpu_percent=cpu, **alerts)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
