"""One trial, as far as the logs in its folder tell."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from pathlib import Path

from ..ledger import close_ledger
from ..record import EngineReport, FactorValue, Trial
from .console import read_console
from .counters import Counters, read_counters
from .files import plain_name
from .tcpreplay import LATER_PART, ReplayLog, read_replay

COUNTER_LOGS = ("eve.json", "stats.log")
# In a probe of a search: the last record before its traffic.
COUNTERS_BEFORE = "stats-before.log"
CONSOLE_LOGS = ("console.log", "suricata.log")
FIRST_WITH_WRONG_THREAD = (4, 1)
FIRST_COUNTING_PARSERS, FIRST_COUNTING_DISCARDS = (3, 2), (6, 0, 6)
FIRST_WITH_BYPASS, FIRST_COUNTING_BYPASS = (3, 2), (5, 0)
# Stray frames, such as ARP and LLDP, that the engine may see beyond those sent.
SURPLUS_TOLERANCE = 0.01


def trial_from_logs(
    folder: Path | str,
    id: str,
    factors: dict[str, FactorValue],
    counters_file: Path | str | None = None,
    traffic_began_uptime: float | None = None,
) -> Trial:
    """Fill a Trial from Suricata's counters and console log and from every tcpreplay*.log in the folder.

    `counters_file` is a name in the folder, or a full path. The status is `failed` without a stats record, and
    `invalid` if tcpreplay failed to send. `bypassed`, `lost_upstream` and `loss_free` stay unknown: a caller that
    adds terms calls `close_ledger` again.
    """
    folder = Path(folder)
    # In reverse order, so that a plain file wins over its compressed copy.
    logs = {plain_name(path.name): path for path in sorted(folder.iterdir(), reverse=True)}
    trial = Trial(id, factors, engine=_engine([logs[name] for name in CONSOLE_LOGS if name in logs]))
    trial.measures.update(rules_loaded=trial.engine.rules_loaded, rules_rejected=trial.engine.rules_rejected)
    replays = [path for name, path in logs.items() if fnmatchcase(name, "tcpreplay*.log")]
    _add_replays(trial, [read_replay(path) for path in replays if not LATER_PART.search(path.name)])

    candidates = [folder / counters_file] if counters_file else [logs[name] for name in COUNTER_LOGS if name in logs]
    counters = _best_counters([path for path in candidates if path.is_file()])
    if (folder / COUNTERS_BEFORE).exists():
        counters = counters.since(read_counters(folder / COUNTERS_BEFORE))
    if counters.totals:
        _add_counters(trial, counters, traffic_began_uptime)
        close_ledger(trial.measures)
        _withdraw_doubtful_loss(trial, counters)
    else:
        trial.status = "failed"
        trial.reason = (
            "The log is cut off before its first whole stats record, was reformatted, or has null or text in place of "
            "counters. Copy it again as Suricata wrote it, or repeat the trial."
            if counters.cut_off
            else "Suricata logged no stats record. Enable `stats`, and the stats output or eve type."
        )
    return trial


def _engine(paths: list[Path]) -> EngineReport:
    # A daemon's console holds little more than the banner, so take the log that tells most.
    engines = map(read_console, paths)
    return max(
        engines, key=lambda e: (e.rules_loaded is not None, bool(e.version), len(e.warnings)), default=EngineReport()
    )


def _best_counters(paths: list[Path]) -> Counters:
    best = Counters()
    for path in paths:
        counters = read_counters(path)
        if counters.totals and not counters.cut_off:
            return counters
        if not best.totals:
            best = counters
    return best


def _add_replays(trial: Trial, replays: list[ReplayLog]) -> None:
    if not replays:
        return
    if not all(replay.complete for replay in replays):
        trial.notes.append("A tcpreplay log has no final summary, so what was sent is unknown. Stop it with SIGINT.")
        return
    sent, seconds = sum(replay.sent for replay in replays), max(replay.seconds for replay in replays)
    trial.measures.update(sent=sent, traffic_s=seconds, achieved_pps=sent / seconds if seconds else None)
    trial.measures["achieved_mbps"] = 8e-6 * sum(replay.bytes for replay in replays) / seconds if seconds else None
    if failed := sum(replay.failed for replay in replays):
        trial.status = "invalid"
        trial.reason = f"tcpreplay failed to send {failed:,} packets. Frames over the MTU are the usual cause."


def _add_counters(trial: Trial, counters: Counters, traffic_began_uptime: float | None) -> None:
    trial.measures.update(counters.measures())
    release = tuple(map(int, re.findall(r"\d+", trial.engine.version or "")[:3]))
    if trial.measures["wrong_thread"] is None and release >= FIRST_WITH_WRONG_THREAD:
        trial.measures["wrong_thread"] = 0
    if release and FIRST_WITH_BYPASS <= release < FIRST_COUNTING_BYPASS:
        trial.measures["engine_bypassed"] = None
    # stats.log omits zeros.
    if trial.measures["alerts_discarded"] is None and release >= FIRST_COUNTING_DISCARDS:
        trial.measures["alerts_discarded"] = 0
    trial.parsed = counters.parsed or ({} if release >= FIRST_COUNTING_PARSERS else counters.parsed)
    trial.memcaps = counters.memcaps
    trial.threads = counters.threads
    trial.series = counters.series(traffic_began_uptime)
    if counters.runs > 1:
        trial.notes.append("The log holds several runs of Suricata; the figures are those of the last.")
    if counters.cut_off:
        trial.notes.append(
            "The log is cut off or damaged; the figures are those of its last whole record, and may be too low."
        )


def _withdraw_doubtful_loss(trial: Trial, counters: Counters) -> None:
    """A gap in the ledger is loss only where the logs allow no other explanation."""
    gap, sent = trial.measures["unaccounted"] or 0, trial.measures.get("sent") or 0
    bypassing = trial.engine.filter_loaded or any(
        counters.totals.get(name) for name in ("flow_bypassed.pkts", "flow_bypassed.local_capture_pkts")
    )
    if gap > 0 and bypassing:
        trial.notes.append("Suricata's logs do not tell bypassed packets from lost ones.")
    elif gap < -SURPLUS_TOLERANCE * sent:
        trial.notes.append("Suricata saw more packets than the tcpreplay logs show. Give each replay its own log.")
    elif (
        gap > SURPLUS_TOLERANCE * sent
        and not counters.cut_off
        and counters.may_end_early(trial.measures["traffic_s"] or 0)
    ):
        trial.notes.append("The log may end before the traffic did, so its missing packets may not have been lost.")
    elif not (gap > 0 and counters.cut_off):
        return
    trial.measures["loss_percent"] = None
