"""How close to its limit a trial ran, and the rate at which it would reach it. Imports without pandas."""

from __future__ import annotations

from .record import Trial

# A thread that is busy for this share of the time has none to spare.
SATURATED = 0.97
# Bursts rarely cost this share of the packets, so such loss shows an overload even where no thread is busy.
HEAVY_LOSS, HEAVY_UPSTREAM_LOSS = 0.1, 0.02


def known(trial: Trial, measure: str) -> float:
    return trial.measures.get(measure) or 0


def busy_share(trial: Trial) -> float:
    """The share of the time in which the busiest packet thread could not have taken more packets."""
    # Earlier releases stored only each thread's CPU time.
    busiest = known(trial, "busiest_percent") or max((thread.cpu_percent or 0 for thread in trial.threads), default=0)
    return min(1, (busiest + known(trial, "disk_wait_percent")) / 100)


def served_pps(trial: Trial) -> float:
    """The rate at which the sensor took packets, until it had worked off its backlog."""
    return (known(trial, "decoded") + known(trial, "bypassed")) / _seconds(trial)


def upstream_share(trial: Trial) -> float:
    return known(trial, "lost_upstream") / max(known(trial, "sent"), 1)


def loses_steadily(trial: Trial) -> bool:
    return upstream_share(trial) >= HEAVY_UPSTREAM_LOSS or known(trial, "loss_percent") >= 100 * HEAVY_LOSS


def is_overloaded(trial: Trial) -> bool:
    """Whether the backlog grew: into the drain with a large ring, and into loss with a small one."""
    falls_behind = bool({"loss", "backlog"}.intersection(trial.shortfalls))
    return falls_behind and (busy_share(trial) >= SATURATED or loses_steadily(trial))


def capacity_pps(trial: Trial) -> float:
    """The rate at which the first thread would have no time left. It is too low unless the trial was overloaded."""
    rates = [served_pps(trial) / (1 if loses_steadily(trial) else max(busy_share(trial), 0.001))]
    # One thread may be overloaded while the others still serve all of their packets.
    arrived_pps = known(trial, "sent") * (1 - upstream_share(trial)) / _seconds(trial)
    for thread in trial.threads:
        if thread.packets and thread.dropped and thread.busy_percent:
            rates.append(arrived_pps * thread.packets / (thread.packets + thread.dropped) * 100 / thread.busy_percent)
    return min(rates)


def _seconds(trial: Trial) -> float:
    return known(trial, "traffic_s") + known(trial, "drain_s") or float("inf")
