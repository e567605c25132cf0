"""Draw up one trial's ledger and give its verdict."""

from __future__ import annotations

from pathlib import Path

from ....analysis.suribench.ledger import close_ledger
from ....analysis.suribench.logs import add_detections, trial_from_logs
from ....analysis.suribench.record import Bypass, Status, Trial
from ....analysis.suribench.search.probes import CEILING
from ...module_utils.order import EngineOrder, Order, Traffic
from ...module_utils.suricata.xdp import BYPASSING
from ..generators import generator_of
from ..generators.base import Sent
from ..suricata.config.tree import is_on
from ..suricata.releases import misreads_its_ring
from ..suricata.stages import stage_shares
from . import faults, resources
from .faults import Record
from .interference import interference, loss_text
from .lost_time import LostTime, disk_wait_percent, lost_times, read_stalls
from .profile import add_profile
from .upstream import add_upstream, transmitted

# A drain counts as a backlog beyond this share of the traffic's time, kept between the trial's own floor and a ceiling.
BACKLOG_SHARE, BACKLOG_CEILING_S = 0.02, 0.25
# How long a task may have been running on a host before it notes its visit.
VISIT_S = 1
# A deadline may have passed because of a pause this long, or because this share of the time was lost.
LONG_STALL_S, STARVED_SHARE = 1, 0.25
OF_SENDER = ("sent", "achieved_pps", "achieved_mbps", "traffic_s")
# Suricata logs these when a flow times out, which is after its probe.
LATE_EVENTS = ("flow", "netflow")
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


def judge(order: Order, folder: Path) -> Trial:
    """Judge one trial from its order, and from the raw files that the hosts left in `folder`."""
    start, stop, ending, run = (_record(folder, n) for n in ("engine-start", "engine-stop", "engine-exit", "replay"))
    if (probe := order.get("probe")) and probe["kind"] == CEILING:
        return _ceiling(folder, order)
    for share in order["traffic"].get("shares", [])[1:] if run else ():
        run = joined(run, _record(folder, f"replay{share['suffix']}"))
    in_guest = "clock" in start
    samples = [resources.read_samples(folder / f"{name}-monitor.jsonl") for name in ("receiver", "guest")]
    host = resources.Window.find(samples[0])
    window = resources.Window.find(samples[1]) if in_guest else host
    trial = _as_started(folder, order, start, window)
    trial.measures["stop_s"] = stop.get("stop_s")

    if not order["traffic"]["interfaces"] and start["trouble"] == "died" and ending.get("status") == 0:
        return _without_engine(trial, "invalid", "Suricata had read the whole capture before it could be timed.")
    if failure := faults.engine_failure(trial, start, stop, ending) or (
        trial.reason if trial.status == "failed" else None
    ):
        if (
            excuse := _excuse(folder, order, stop, samples[0])
            if faults.missed_a_deadline(start, stop, ending)
            else None
        ):
            trial.disturbed, failure = True, f"{failure} {excuse}"
        trial.out_of_memory = faults.ran_out_of_memory(start, stop, ending)
        return _without_engine(trial, "failed", failure)
    if mismatches := start["mismatches"] + stop["mismatches"]:
        return _without_engine(trial, "invalid", f"A setting was not in force: {'; '.join(mismatches)}.")
    if disturbance := faults.disturbance(start, stop, run, samples[0] + samples[1]):
        return _without_engine(trial, "invalid", disturbance)
    if host and any(0 < t - host.began < host.seconds + VISIT_S for t in _record(folder, "visits").get("at", ())):
        return _without_engine(trial, "invalid", "Another playbook ran a task on the receiver during the trial.")
    if order["traffic"]["interfaces"] and not run:
        return _without_engine(trial, "invalid", "Nothing was sent, since Suricata's command socket did not answer.")

    counters = start["counters"], stop["counters"]
    sent = generator_of(order["factors"]).read(trial, folder, order["traffic"], run, transmitted(*counters))
    trial.measures.update(bypassed=stop["bypassed"]["packets"], bypassed_bytes=stop["bypassed"]["bytes"])
    _add_misread(trial, order["engine"])
    _add_detections(trial, folder, order)
    unknown_share = order["engine"]["is_filtered"] and not _add_filtered(trial, start, stop)
    add_upstream(trial, *counters, sent.answers)
    if signals := order["traffic"].get("signals"):
        # The frames that started several senders are our own.
        own = signals * len(order["engine"]["interfaces"])
        trial.measures["foreign"] = max(0, (trial.measures.get("foreign") or 0) - own)
    close_ledger(trial.measures)
    if unknown_share or (stop.get("runs_on") and trial.measures["dropped"] is None):
        return _without_engine(trial, "invalid", "Suricata's counters came too late to account for every packet.")
    fault = sent.fault or faults.unsent(trial, run, sent.answers)
    fault = fault or faults.ledger_fault(trial, order["tolerances"]["unaccounted"])
    if window and host and not sent.fault:
        fault = fault or add_profile(trial, folder, window.began, window.began + window.seconds)
        window = window.on_clock(start["clock"], stop["clock"]) if in_guest else window
        trial.measures["alerts_expected"] = _alerts_expected(trial, order["traffic"])
        resources.add_receiver(trial, host, window if in_guest else None, order["shared_kernel"])
        _add_times(trial, folder, sent, host, window)
        trial.measures["ring_packets"] = start.get("ring_packets")
        trial.measures["disk_wait_percent"] = None if in_guest else disk_wait_percent(folder, window)
        trial.stages = stage_shares(_record(folder, "functions").get("samples", ()))
    if fault or not window or not host:
        trial.status, trial.cause = "invalid", sent.cause
        trial.reason = fault or "The receiver's CPU and memory samples miss the start or the end of traffic."
    else:
        trial.status, trial.reason = "ok", ""
        trial.shortfalls = _shortfalls(trial, window if sent.span else None, order["tolerances"]["drain_s"])
        trial.loss_free = not trial.shortfalls
    return _unless_disturbed(trial, lost_times(folder, host, order["shared_kernel"]), order["tolerances"]["lost_time"])


def joined(run: Record, other: Record) -> Record:
    """Add another sender's replays, on the first one's clock. Both heard the start signal at the same moment."""
    offset = run["signalled"] - other["signalled"]
    replays = [{**replay, "ended": replay["ended"] and replay["ended"] + offset} for replay in other["replays"]]
    summed = {name: run[name] + other[name] for name in ("transmitted", "lost_links")}
    return {**run, **summed, "in_time": run["in_time"] and other["in_time"], "replays": run["replays"] + replays}


def _excuse(folder: Path, order: Order, stop: Record, samples: list[Record]) -> str | None:
    """Why a missed deadline is not the engine's fault."""
    # Even an engine whose packet threads hang has a main thread that wakes.
    if stop.get("drain_trouble") == "hung":
        return "It got no CPU time at all, so something had paused it."
    if (paused_s := max((stall.seconds for stall in read_stalls(folder, "receiver")), default=0)) > LONG_STALL_S:
        return f"It had been paused from outside for {paused_s:.1f} s."
    losses = lost_times(folder, resources.Window(samples), order["shared_kernel"])
    return next((f"{loss_text(lost)}." for lost in losses if lost.seconds > STARVED_SHARE * lost.window_s), None)


def _unless_disturbed(trial: Trial, losses: list[LostTime], tolerance: float) -> Trial:
    """Mark a disturbed trial as such. This replaces any other fault, which a busy machine may have caused."""
    trial.measures["lost_time_s"] = round(max((lost.seconds for lost in losses), default=0), 3)
    if reason := interference(trial, losses, tolerance):
        trial.status, trial.reason, trial.disturbed = "invalid", reason, True
        trial.shortfalls, trial.loss_free, trial.cause = [], None, None
    return trial


def _ceiling(folder: Path, order: Order) -> Trial:
    """Judge the probe that measures how fast the sender can send, with no engine listening."""
    logged = trial_from_logs(folder, order["id"], order["factors"]).measures
    trial = Trial(order["id"], order["factors"], measures={name: logged.get(name) for name in OF_SENDER})
    _identify(trial, order)
    trial.probe["beside_start"] = bool(order.get("warm"))
    if broken := faults.sender_disturbance(_record(folder, "replay")):
        trial.status, trial.reason = "invalid", broken
        return trial
    if not trial.measures["achieved_pps"]:
        trial.status, trial.reason = "failed", "The sender failed: tcpreplay ended before its summary."
        return trial
    # On a shared machine, an engine that loads its rules takes time too. The search may then measure again.
    tolerance = 1 if order.get("warm") else order["tolerances"]["lost_time"]
    return _unless_disturbed(trial, lost_times(folder, None, order["shared_kernel"]), tolerance)


def _add_detections(trial: Trial, folder: Path, order: Order) -> None:
    warm = order.get("warm")
    if not warm or warm.get("keeps_events"):
        add_detections(trial, folder.iterdir(), order["engine"]["event_types"])
    if warm:
        trial.events = {name: count for name, count in trial.events.items() if name not in LATE_EVENTS}


def _add_misread(trial: Trial, engine: EngineOrder) -> None:
    """The measure is the kernel's count of the ring. By `sent`, a frame read twice would hide a lost one."""
    trial.measures["read_twice"] = 0
    captured, dropped, decoded = (trial.measures.get(name) or 0 for name in ("captured", "dropped", "decoded"))
    if captured and misreads_its_ring(engine):
        surplus = decoded - (captured - dropped)
        twice, passed_over = max(0, surplus), max(0, -surplus)
        trial.measures.update(read_twice=twice, decoded=decoded - twice, dropped=dropped + passed_over)


def _add_filtered(trial: Trial, start: Record, stop: Record) -> bool:
    """Count as bypassed what reached the capture sockets but not their rings. Return whether that is known."""
    known = {name: trial.measures[name] for name in ("sent", "decoded", "dropped", "bypassed")}
    if known["decoded"] is None or known["dropped"] is None:
        return False
    # A file has no cable to lose packets on.
    arrived = known["sent"] if stop["arrived"] is None else stop["arrived"] - (start.get("arrived") or 0)
    passed = max(trial.measures.get("captured") or 0, known["decoded"] + known["dropped"])
    filtered = max(0, (arrived or 0) - passed)
    trial.measures.update(bypassed=(known["bypassed"] or 0) + filtered, bypassed_bytes=None)
    return True


def _identify(trial: Trial, order: Order) -> None:
    trial.cell, trial.repetition, trial.attempt = order["cell"], order["repetition"], order["attempt"]
    trial.receiver, trial.sender, trial.run = order["receiver"], order["sender"], order["run"]
    trial.probe = dict(order.get("probe") or {})


def _as_started(folder: Path, order: Order, start: Record, window: resources.Window | None) -> Trial:
    times = _record(folder, "engine-ready")
    began_uptime = window.began - (times.get("began") or start["launched"]) if window else None
    trial = trial_from_logs(folder, order["id"], order["factors"], "stats.log", began_uptime)
    _identify(trial, order)
    trial.started, trial.ran = start["started"], start["ran"]
    trial.engine.profiling = order["engine"]["profiling"]
    trial.bypass = _bypass(order["engine"])
    trial.flows_reused = order["traffic"]["flows_reused"]
    trial.measures.update(start_s=start["start_s"], wanted_pps=order["traffic"]["wanted_pps"])
    trial.measures.update(zip(("threads_wanted", "threads_started"), start.get("threads", ()), strict=False))
    if "began" in times:
        trial.measures["rules_load_s"] = round(times["ready"] - times["began"], 3)
    applied = _record(folder, "applied")
    # The log readers' notes are meant for logs of unknown origin. Here the judge decides each of those cases.
    trial.notes = [f"Not applied: {setting}" for setting in applied["not_applied"]]
    # A driver may round or refuse the ring that a tuning suggests.
    trial.in_force = {"nic_ring": applied["nic_ring"]}
    return trial


def _bypass(engine: EngineOrder) -> Bypass | None:
    if BYPASSING.intersection(engine["programs"]):
        return "filter"
    return "engine" if is_on(engine["settings"].get("stream.bypass")) else None


def _add_times(trial: Trial, folder: Path, sent: Sent, host: resources.Window, engine: resources.Window) -> None:
    if not sent.span:
        # A file is read as fast as the engine can.
        packets = (trial.measures["decoded"] or 0) * (1 - sent.untimed_share)
        trial.measures.update(traffic_s=round(engine.seconds, 4), achieved_pps=packets / engine.seconds, drain_s=0)
        return
    began, ended = sent.span
    trial.measures["drain_s"] = round(max(0, engine.began + engine.seconds - host.began - (ended - began)), 3)
    if not _record(folder, "applied").get("counters_lag"):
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


def _alerts_expected(trial: Trial, traffic: Traffic) -> float | None:
    """A canary whose flow is cut off by the end of the traffic may alert or not."""
    if traffic["canaries"] is None:
        return None
    return min(max(traffic["canaries"], trial.measures["alerts"] or 0), traffic["canaries_at_most"] or 0)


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
