"""How close to its limit a trial ran, and the rate at which it would reach it. Imports without pandas."""

from __future__ import annotations

from .record import Trial

# A thread that is busy for this share of the time has none to spare.
SATURATED = 0.97
# Bursts rarely cost this share of the rate, so it shows an overload even where no thread is busy.
LARGE_SHORTFALL = 0.08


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


def falls_far_short(trial: Trial) -> bool:
    """Whether it served clearly less than was sent, by loss or by a long drain."""
    return served_pps(trial) < (1 - LARGE_SHORTFALL) * known(trial, "achieved_pps")


def is_overloaded(trial: Trial) -> bool:
    """Whether the backlog grew: into the drain with a large ring, and into loss with a small one."""
    falls_behind = bool({"loss", "backlog"}.intersection(trial.shortfalls))
    return falls_behind and (busy_share(trial) >= SATURATED or falls_far_short(trial))


def capacity_pps(trial: Trial) -> float:
    """The rate at which the first thread would have no time left. It is too low unless the trial was overloaded."""
    rates = [served_pps(trial) / (1 if falls_far_short(trial) else max(busy_share(trial), 0.001))]
    # One thread may be overloaded while the others still serve all of their packets.
    arrived_pps = known(trial, "sent") * (1 - upstream_share(trial)) / _seconds(trial)
    for thread in trial.threads:
        if thread.packets and thread.dropped and thread.busy_percent:
            rates.append(arrived_pps * thread.packets / (thread.packets + thread.dropped) * 100 / thread.busy_percent)
    return min(rates)


def _seconds(trial: Trial) -> float:
    return known(trial, "traffic_s") + known(trial, "drain_s") or float("inf")
