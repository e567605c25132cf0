"""Draw up one trial's ledger and give its verdict."""

from __future__ import annotations

from pathlib import Path

import orjson

from ..ledger import close_ledger
from ..logs import read_tcpreplay, trial_from_logs
from ..record import Status, Trial
from . import faults, resources
from .faults import Record
from .upstream import add_upstream

# A drain counts as a backlog beyond this share of the traffic's time, kept between the trial's own floor and a ceiling.
BACKLOG_SHARE, BACKLOG_CEILING_S = 0.02, 0.25
# What remains true of a trial whose engine left no final counters.
WITHOUT_ENGINE = ("sent", "achieved_pps", "traffic_s", "start_s", "rules_loaded", "rules_rejected", "wanted_pps")


def judge(folder: Path) -> Trial:
    """`asked.json` is the controller's order for the trial; the other files come from the hosts."""
    asked, start, stop, ending, run = (
        _record(folder, name) for name in ("asked", "engine-start", "engine-stop", "engine-exit", "replay")
    )
    window = resources.Window.find(resources.read_samples(folder / "receiver-monitor.jsonl"))
    began_uptime = window.began - start["launched"] if window else None
    trial = trial_from_logs(folder, asked["id"], asked["factors"], "stats.log", began_uptime)
    for name in ("cell", "repetition", "attempt", "receiver", "sender", "run"):
        setattr(trial, name, asked[name])
    trial.started = start["started"]
    trial.engine.profiling = asked["engine"]["profiling"]
    trial.flows_reused = asked["traffic"]["flows_reused"]
    trial.measures.update(
        start_s=start["start_s"], stop_s=stop.get("stop_s"), wanted_pps=asked["traffic"]["wanted_pps"]
    )
    # The readers' doubts are about logs of unknown origin; here, each has a verdict below.
    trial.notes = [f"Not applied: {setting}" for setting in start["applied"]["not_applied"]]
    # A driver may round or refuse the ring that a profile suggests.
    trial.factors["nic_ring"] = start["applied"]["nic_ring"]

    if failure := faults.engine_failure(trial, start, stop, ending) or (
        trial.reason if trial.status == "failed" else None
    ):
        return _without_engine(trial, "failed", failure)
    if mismatches := start["mismatches"] + stop["mismatches"]:
        return _without_engine(trial, "invalid", f"Not in force: {'; '.join(mismatches)}.")

    replays = [read_tcpreplay(folder / f"tcpreplay-{number}.log") for number in range(1, len(run["replays"]) + 1)]
    trial.measures.update(bypassed=stop["bypassed"]["packets"], bypassed_bytes=stop["bypassed"]["bytes"])
    add_upstream(trial, start["counters"], stop["counters"])
    close_ledger(trial.measures)
    fault = faults.sender_fault(asked, replays, run)
    if window and not fault:
        began, ended = faults.traffic_span(replays, run)
        trial.measures["drain_s"] = round(max(0, window.seconds - (ended - began)), 3)
        trial.measures["alerts_expected"] = _alerts_expected(trial, asked["traffic"])
        resources.add_receiver(trial, window, asked["shared_kernel"])
        resources.add_sender(trial, resources.read_samples(folder / "sender-monitor.jsonl"), began)
    fault = fault or faults.ledger_fault(trial, asked["tolerances"]["unaccounted"])
    if fault or not window:
        trial.status, trial.reason = (
            "invalid",
            fault or "The receiver's monitor missed the start or the end of traffic.",
        )
        return trial

    trial.status, trial.reason = "ok", ""
    trial.shortfalls = _shortfalls(trial, window, asked["tolerances"]["drain_s"])
    trial.loss_free = not trial.shortfalls
    return trial


def _record(folder: Path, name: str) -> Record:
    path = folder / f"{name}.json"
    return orjson.loads(path.read_bytes()) if path.exists() else {}


def _without_engine(trial: Trial, status: Status, reason: str) -> Trial:
    trial.status, trial.reason = status, reason
    trial.measures = {name: trial.measures.get(name) for name in WITHOUT_ENGINE}
    trial.series, trial.threads, trial.memcaps = {}, [], {}
    return trial


def _alerts_expected(trial: Trial, traffic: Record) -> float | None:
    """A canary whose flow is cut off by the end of the traffic may alert or not."""
    if traffic["canaries"] is None:
        return None
    return min(max(traffic["canaries"], trial.measures["alerts"] or 0), traffic["canaries_at_most"])


def _shortfalls(trial: Trial, window: resources.Window, least_drain_s: float) -> list[str]:
    measure = {name: value or 0 for name, value in trial.measures.items()}
    allowed_drain_s = max(least_drain_s, min(BACKLOG_SHARE * measure["traffic_s"], BACKLOG_CEILING_S))
    found = {
        "loss": measure["loss_percent"] > 0,
        "backlog": measure["drain_s"] > allowed_drain_s or window.had_saturated_thread(),
        "memcap": measure["memcap_hits"] > 0,
        "missed canaries": measure["alerts"] < measure["alerts_expected"],
    }
    return [name for name, applies in found.items() if applies]
