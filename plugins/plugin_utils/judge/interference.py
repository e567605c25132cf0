"""Whether lost time could explain a trial's result, which then says nothing about the engine."""

from __future__ import annotations

from collections.abc import Sequence

from ....analysis.suribench.record import Trial
from ....analysis.suribench.text import listed
from .lost_time import LostTime

# Traffic comes in bursts, and an engine must catch up. So one lost second can cost this many seconds of traffic.
REACH = 3
# Below this share of a core, other work is no reason to doubt the whole receiver's CPU figure.
LEAST_OTHER_WORK = 0.05
CAUSES = {
    "work": "other work on the machine",
    "steal": "the hypervisor, which gave the {side}'s CPUs to other guests",
    "host": "a pause of the whole {side}",
    "engine": "a pause of Suricata, or of its container or guest",
}
VICTIMS = {"receiver": "Suricata", "sender": "The sender"}


def interference(trial: Trial, losses: Sequence[LostTime], tolerance: float) -> str | None:
    """The reason why the trial is invalid, or None. `tolerance` is a share of its time; 1 lets everything pass."""
    if tolerance >= 1:
        return None
    for lost in losses:
        if lost.seconds > tolerance * lost.window_s:
            return f"{loss_text(lost)}."
        if REACH * lost.seconds > _behind_s(trial):
            return f"{loss_text(lost)}. That could explain the trial's {trial.shortfalls[0]}."
    if host_percent := trial.measures.get("host_cpu_percent"):
        lost = losses[0]
        others_percent = 100 * lost.others_s / lost.window_s
        if others_percent > max(tolerance * host_percent, 100 * max(tolerance, LEAST_OTHER_WORK)):
            share = f"{others_percent:.0f} of the receiver's {host_percent:.0f}% CPU"
            return f"Other work made up {share}{_culprits(lost)}."
    return None


def loss_text(lost: LostTime) -> str:
    cause = CAUSES[lost.cause].format(side=lost.side) + (_culprits(lost) if lost.cause == "work" else "")
    return f"{VICTIMS[lost.side]} lost {lost.seconds:.2f} s of {lost.window_s:.1f} s to {cause}"


def _behind_s(trial: Trial) -> float:
    """The seconds of traffic that the engine did not handle in time. Lost time explains no other shortfall."""
    if not {"loss", "backlog"}.intersection(trial.shortfalls):
        return float("inf")
    known = {name: value or 0 for name, value in trial.measures.items()}
    return known["loss_percent"] / 100 * known["traffic_s"] + known["drain_s"] * ("backlog" in trial.shortfalls)


def _culprits(lost: LostTime) -> str:
    return f": {listed(names, 3)}" if (names := lost.culprit_names) else ""
