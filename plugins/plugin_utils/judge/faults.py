"""Why a trial failed, or is invalid. Each function gives a sentence, or None."""

from __future__ import annotations

import signal
from typing import Any

from ....analysis.suribench.record import Trial

Record = dict[str, Any]


def ran_out_of_memory(start: Record, stop: Record, ending: Record) -> bool:
    """The kernel killed something for memory, and what died of SIGKILL was not killed by us."""
    if stop.get("guest_trouble"):
        return stop["guest_trouble"] == "died" and stop["oom_kills"] > 0
    killed = ending.get("status") == -signal.SIGKILL and ending.get("oom_kills", 0) > 0
    return killed and not missed_a_deadline(start, stop, ending)


def missed_a_deadline(start: Record, stop: Record, ending: Record) -> bool:
    troubles = {*_troubles(start, stop).values(), stop.get("guest_trouble")}
    return bool(ending.get("expired") or troubles & {"hung", "timed out"})


def engine_failure(trial: Trial, start: Record, stop: Record, ending: Record) -> str | None:
    if ran_out_of_memory(start, stop, ending):
        limit = trial.factors.get("memory")
        who = "The guest" if stop.get("guest_trouble") else "Suricata"
        return f"{who} ran out of memory{f' at the limit of {limit}' if limit else ''}, and the kernel killed it."
    if stop.get("guest_trouble"):
        return f"The guest {stop['guest_trouble']} during the trial."
    for phase, trouble in _troubles(start, stop).items():
        if trouble == "died":
            return f"Suricata died while {phase} ({cause(ending)}).{_last_words(trial, ending)}"
        if trouble:
            return f"Suricata {trouble} while {phase}, and was killed."
    if ending.get("status") != 0 and not stop.get("runs_on"):
        return f"Suricata did not stop cleanly ({cause(ending)})."
    return None


def disturbance(start: Record, stop: Record, run: Record, samples: list[Record]) -> str | None:
    """A fault of the lab, such as a lost link, that would pass for the engine's own loss or cost."""
    for name, changes in stop.get("carrier_changes", {}).items():
        if changes != start["carrier_changes"][name]:
            return f"The link of {name} went down during the trial. Check the cable."
    if any(sample.get("disk_free_mib") == 0 for sample in samples):
        return "The receiver's disk was full, so Suricata could not write its logs. Make room there."
    return sender_disturbance(run)


def sender_disturbance(run: Record) -> str | None:
    if any(process.get("paused") for process in run.get("replays", ())):
        return "The sender was stopped by a signal."
    if run.get("lost_links"):
        return f"The sender's link on {run['lost_links'][0]} went down during the trial. Check the cable."
    return None


def unsent(trial: Trial, run: Record, answers: int) -> str | None:
    """Whether the sender dropped packets itself. NIC counters may lag, so they count only if packets are missing."""
    # This counter also holds tagged frames that were captured, so it can hide packets that never arrived.
    doubtful = sum(count for name, count in trial.upstream_losses.items() if name.endswith("/rx_dropped"))
    missing, sent = (trial.measures.get("unaccounted") or 0) + doubtful, trial.measures.get("sent") or 0
    if not run or missing <= 0 or run["transmitted"] + answers >= sent:
        return None
    return f"The sender's own kernel or NIC dropped packets: it transmitted {run['transmitted']:,} of {sent:,.0f}."


def ledger_fault(trial: Trial, tolerance: float) -> str | None:
    gap, sent = trial.measures.get("unaccounted"), trial.measures.get("sent")
    if gap is None or sent is None or abs(gap) <= tolerance * sent:
        return None
    if gap > 0:
        return (
            f"{gap:,.0f} of the {sent:,.0f} packets sent never reached Suricata, and neither the NIC nor the kernel "
            "counted them as lost. Check the cable, and any switch on it."
        )
    return (
        f"The receiver counted {-gap:,.0f} packets more than the {sent:,.0f} sent. Is another replay using the cable?"
    )


def _troubles(start: Record, stop: Record) -> dict[str, str | None]:
    return {"starting": start["trouble"], "capturing": stop.get("drain_trouble"), "stopping": stop.get("trouble")}


def cause(ending: Record) -> str:
    status = ending.get("status")
    if status is None:
        return "its monitor was killed"
    if ending.get("expired"):
        return "it outlived its deadline"
    return signal.Signals(-status).name if status < 0 else f"exit status {status}"


def _last_words(trial: Trial, ending: Record) -> str:
    return f" It said: {trial.engine.warnings[-1]}" if trial.engine.warnings and (ending.get("status") or 0) > 0 else ""
