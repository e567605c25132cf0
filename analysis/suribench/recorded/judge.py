"""Draw up one trial's ledger and give its verdict."""

from __future__ import annotations

from pathlib import Path

from ..ledger import close_ledger
from ..logs import add_detections, trial_from_logs
from ..record import Status, Trial
from ..search import CEILING
from . import faults, resources
from .faults import Record
from .interference import interference, loss_text
from .lost_time import LostTime, lost_times, read_stalls
from .profile import add_profile
from .sending import READERS, Sending, joined
from .upstream import add_upstream, transmitted

# A drain counts as a backlog beyond this share of the traffic's time, kept between the trial's own floor and a ceiling.
BACKLOG_SHARE, BACKLOG_CEILING_S = 0.02, 0.25
# How long a task may have been running on a host before it notes its visit.
VISIT_S = 1
# A deadline may have passed because of a pause this long, or because this share of the time was lost.
LONG_STALL_S, STARVED_SHARE = 1, 0.25
OF_SENDER = ("sent", "achieved_pps", "achieved_mbps", "traffic_s")
ONLY_IN_STATS_LOG = ("decoded_bytes", "alerts", "alerts_discarded", "wrong_thread", "engine_bypassed")
# What remains true of a trial whose engine left no final counters.
WITHOUT_ENGINE = (
    *OF_SENDER,
    "start_s",
    "rules_loaded",
    "rules_rejected",
    "wanted_pps",
    "threads_wanted",
    "threads_started",
)


def judge(folder: Path) -> Trial:
    """`asked.json` is the controller's order for the trial; the other files come from the hosts."""
    asked, start, stop, ending, run = (
        _record(folder, name) for name in ("asked", "engine-start", "engine-stop", "engine-exit", "replay")
    )
    if asked.get("probe", {}).get("kind") == CEILING:
        return _ceiling(folder, asked)
    for share in asked["traffic"].get("shares", ())[1:] if run else ():
        run = joined(run, _record(folder, f"replay{share['suffix']}"))
    in_guest = "clock" in start
    samples = [resources.read_samples(folder / f"{name}-monitor.jsonl") for name in ("receiver", "guest")]
    host = resources.Window.find(samples[0])
    window = resources.Window.find(samples[1]) if in_guest else host
    trial = _as_started(folder, asked, start, window)
    trial.measures["stop_s"] = stop.get("stop_s")

    if not asked["traffic"]["interfaces"] and start["trouble"] == "died" and ending.get("status") == 0:
        return _without_engine(trial, "invalid", "Suricata had read the whole capture before it could be timed.")
    if failure := faults.engine_failure(trial, start, stop, ending) or (
        trial.reason if trial.status == "failed" else None
    ):
        if (
            excuse := _excuse(folder, asked, stop, samples[0])
            if faults.missed_a_deadline(start, stop, ending)
            else None
        ):
            trial.disturbed, failure = True, f"{failure} {excuse}"
        trial.out_of_memory = faults.ran_out_of_memory(start, stop, ending)
        return _without_engine(trial, "failed", failure)
    if mismatches := start["mismatches"] + stop["mismatches"]:
        return _without_engine(trial, "invalid", f"Not in force: {'; '.join(mismatches)}.")
    if disturbance := faults.disturbance(start, stop, run, samples[0] + samples[1]):
        return _without_engine(trial, "invalid", disturbance)
    if host and any(0 < t - host.began < host.seconds + VISIT_S for t in _record(folder, "visits").get("at", ())):
        return _without_engine(trial, "invalid", "Another run's task ran on the receiver during the traffic.")
    if asked["traffic"]["interfaces"] and not run:
        return _without_engine(trial, "invalid", "Nothing was sent, since Suricata did not answer on its socket.")

    counters = start["counters"], stop["counters"]
    sending = READERS[asked["factors"]["generator"]](trial, folder, asked, run, transmitted(*counters))
    trial.measures.update(bypassed=stop["bypassed"]["packets"], bypassed_bytes=stop["bypassed"]["bytes"])
    if "capture" in stop:
        _take_capture_counters(trial, start["capture"], stop["capture"])
    if not stop.get("runs_on"):
        add_detections(trial, folder.iterdir(), asked["engine"]["event_types"])
    unknown_share = asked["engine"]["is_filtered"] and not _add_filtered(trial, start, stop)
    add_upstream(trial, *counters, sending.answers)
    if signals := asked["traffic"].get("signals"):
        # The frames that started several senders are our own.
        own = signals * len(asked["engine"]["interfaces"])
        trial.measures["foreign"] = max(0, (trial.measures.get("foreign") or 0) - own)
    close_ledger(trial.measures)
    if stop.get("runs_on") and trial.measures["dropped"] is None:
        # The loss is exact, but the engine has not yet said how much of it was in the ring.
        trial.measures["unaccounted"] = None
    if unknown_share:
        return _without_engine(
            trial, "invalid", "Suricata had not yet counted its drops, so those of its filter are unknown."
        )
    fault = sending.fault or faults.unsent(trial, run) or faults.ledger_fault(trial, asked["tolerances"]["unaccounted"])
    if window and host and not sending.fault:
        fault = fault or add_profile(trial, folder, window.began, window.began + window.seconds)
        window = window.on_clock(start["clock"], stop["clock"]) if in_guest else window
        trial.measures["alerts_expected"] = _alerts_expected(trial, asked["traffic"])
        resources.add_receiver(trial, host, window if in_guest else None, asked["shared_kernel"])
        _add_times(trial, folder, sending, host, window)
    if fault or not window or not host:
        trial.status = "invalid"
        trial.reason = fault or "The receiver's monitor missed the start or the end of traffic."
    else:
        trial.status, trial.reason = "ok", ""
        trial.shortfalls = _shortfalls(trial, window if sending.span else None, asked["tolerances"]["drain_s"])
        trial.loss_free = not trial.shortfalls
    return _unless_disturbed(trial, lost_times(folder, host, asked["shared_kernel"]), asked)


def _excuse(folder: Path, asked: Record, stop: Record, samples: list[Record]) -> str | None:
    """Why a missed deadline is not the engine's fault."""
    # Even an engine whose packet threads hang has a main thread that wakes.
    if stop.get("drain_trouble") == "hung":
        return "It got no CPU time at all, so something had paused it."
    if (paused_s := max((stall.seconds for stall in read_stalls(folder, "receiver")), default=0)) > LONG_STALL_S:
        return f"It had been paused from outside for {paused_s:.1f} s."
    losses = lost_times(folder, resources.Window(samples), asked["shared_kernel"])
    return next((f"{loss_text(lost)}." for lost in losses if lost.seconds > STARVED_SHARE * lost.window_s), None)


def _unless_disturbed(trial: Trial, losses: list[LostTime], asked: Record) -> Trial:
    """That takes the place of any other fault: on a busy machine the sender misses its rate too."""
    trial.measures["lost_time_s"] = round(max((lost.seconds for lost in losses), default=0), 3)
    if reason := interference(trial, losses, asked["tolerances"]["lost_time"]):
        trial.status, trial.reason, trial.disturbed = "invalid", reason, True
        trial.shortfalls, trial.loss_free = [], None
    return trial


def _ceiling(folder: Path, asked: Record) -> Trial:
    """What the sender did with no engine listening."""
    logged = trial_from_logs(folder, asked["id"], asked["factors"]).measures
    trial = Trial(asked["id"], asked["factors"], measures={name: logged.get(name) for name in OF_SENDER})
    _identify(trial, asked)
    if broken := faults.sender_disturbance(_record(folder, "replay")):
        trial.status, trial.reason = "invalid", broken
        return trial
    if not trial.measures["achieved_pps"]:
        trial.status, trial.reason = "failed", "The sender failed: tcpreplay ended before its summary."
        return trial
    return _unless_disturbed(trial, lost_times(folder, None, asked["shared_kernel"]), asked)


def _take_capture_counters(trial: Trial, before: Record, after: Record) -> None:
    """A quick probe does not wait for stats.log. Its ring has drained, so what was not dropped was decoded."""
    captured, dropped = (after[name] - before[name] for name in ("captured", "dropped"))
    trial.measures.update(dict.fromkeys(ONLY_IN_STATS_LOG))
    trial.parsed = None
    trial.measures.update(captured=captured, dropped=dropped, decoded=captured - dropped)


def _add_filtered(trial: Trial, start: Record, stop: Record) -> bool:
    """What reached the capture sockets and not their rings, a filter took out on purpose. Say whether that is known."""
    known = {name: trial.measures[name] for name in ("sent", "decoded", "dropped", "bypassed")}
    if known["decoded"] is None or known["dropped"] is None:
        return False
    # A file has no cable to lose packets on.
    arrived = known["sent"] if stop["arrived"] is None else stop["arrived"] - (start.get("arrived") or 0)
    passed = max(trial.measures.get("captured") or 0, known["decoded"] + known["dropped"])
    filtered = max(0, (arrived or 0) - passed)
    trial.measures.update(bypassed=(known["bypassed"] or 0) + filtered, bypassed_bytes=None)
    return True


def _identify(trial: Trial, asked: Record) -> None:
    for name in ("cell", "repetition", "attempt", "receiver", "sender", "run"):
        setattr(trial, name, asked[name])
    trial.probe = asked.get("probe", {})


def _as_started(folder: Path, asked: Record, start: Record, window: resources.Window | None) -> Trial:
    times = _record(folder, "engine-ready")
    began_uptime = window.began - (times.get("began") or start["launched"]) if window else None
    trial = trial_from_logs(folder, asked["id"], asked["factors"], "stats.log", began_uptime)
    _identify(trial, asked)
    trial.started, trial.ran = start["started"], start["ran"]
    trial.engine.profiling = asked["engine"]["profiling"]
    trial.flows_reused = asked["traffic"]["flows_reused"]
    trial.measures.update(start_s=start["start_s"], wanted_pps=asked["traffic"]["wanted_pps"])
    trial.measures.update(zip(("threads_wanted", "threads_started"), start.get("threads", ()), strict=False))
    if "began" in times:
        trial.measures["rules_load_s"] = round(times["ready"] - times["began"], 3)
    applied = _record(folder, "applied")
    # The readers' doubts are about logs of unknown origin; here, each has a verdict.
    trial.notes = [f"Not applied: {setting}" for setting in applied["not_applied"]]
    # A driver may round or refuse the ring that a profile suggests.
    trial.factors["nic_ring"] = applied["nic_ring"]
    return trial


def _add_times(trial: Trial, folder: Path, sending: Sending, host: resources.Window, engine: resources.Window) -> None:
    if not sending.span:
        # A file is read as fast as the engine can.
        packets = (trial.measures["decoded"] or 0) * (1 - sending.untimed_share)
        trial.measures.update(traffic_s=round(engine.seconds, 4), achieved_pps=packets / engine.seconds, drain_s=0)
        return
    began, ended = sending.span
    trial.measures["drain_s"] = round(max(0, engine.began + engine.seconds - host.began - (ended - began)), 3)
    resources.add_steadiness(trial, host, ended - began)
    resources.add_sender(trial, resources.read_samples(folder / "sender-monitor.jsonl"), began)


def _record(folder: Path, name: str) -> Record:
    import orjson

    path = folder / f"{name}.json"
    return orjson.loads(path.read_bytes()) if path.exists() else {}


def _without_engine(trial: Trial, status: Status, reason: str) -> Trial:
    trial.status, trial.reason = status, reason
    trial.measures = {name: trial.measures.get(name) for name in WITHOUT_ENGINE}
    trial.series, trial.threads, trial.memcaps, trial.parsed = {}, [], {}, None
    return trial


def _alerts_expected(trial: Trial, traffic: Record) -> float | None:
    """A canary whose flow is cut off by the end of the traffic may alert or not."""
    if traffic["canaries"] is None:
        return None
    return min(max(traffic["canaries"], trial.measures["alerts"] or 0), traffic["canaries_at_most"])


def _shortfalls(trial: Trial, window: resources.Window | None, least_drain_s: float) -> list[str]:
    """Without a `window`, the engine set its own pace."""
    measure = {name: value or 0 for name, value in trial.measures.items()}
    allowed_drain_s = max(least_drain_s, min(BACKLOG_SHARE * measure["traffic_s"], BACKLOG_CEILING_S))
    found = {
        "loss": measure["loss_percent"] > 0,
        "backlog": measure["drain_s"] > allowed_drain_s or bool(window and window.had_saturated_thread()),
        "memcap": measure["memcap_hits"] > 0,
        "missed canaries": measure["alerts"] < measure["alerts_expected"],
    }
    return [name for name, applies in found.items() if applies]
