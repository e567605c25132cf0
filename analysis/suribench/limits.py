"""What limits a sensor in a trial: a name, the evidence, and what to try next. Imports without pandas."""

from __future__ import annotations

from math import ceil, log2
from typing import NamedTuple

from .logs.counters import CAPTURE_THREADS
from .record import Thread, Trial
from .saturation import busy_share, falls_far_short, is_overloaded, known, served_pps, upstream_share
from .text import listed, number


class Kind(NamedTuple):
    # It completes "The limit is".
    name: str
    next_step: str


KINDS = {
    "cpu": Kind(
        "a worker's CPU",
        "Give Suricata more workers, each on a core of its own, or cut the work of the largest stage. A sweep with "
        "`profile: cpu` names the functions.",
    ),
    "one_flow": Kind(
        "one flow",
        "All packets of a flow go to one worker, so more threads will not help. Bypass large flows (`stream.bypass` "
        "or `tuning: bypass`). If the traffic has none, check that the NIC's hash covers ports and every queue.",
    ),
    "bursts": Kind(
        "bursts against the capture ring",
        "The workers have time to spare, but the ring fills whenever one is held up. Raise "
        "`config.af-packet.ring-size`, which takes about 1.6 kB a packet for each capture thread.",
    ),
    "softirq": Kind(
        "the kernel's softirq",
        "One core spends its time taking packets from the NIC. Spread that over more receive queues (`rss_queues` "
        "with `rss_key: symmetric`) or use `tuning: cpumap`, and keep the workers off that core.",
    ),
    "before_capture": Kind(
        "loss before capture",
        "Suricata's drop counter lacks these packets. Enlarge the NIC's ring (`nic_ring`), spread the load over more "
        "receive queues, or keep the interrupt cores free; in a VM or behind macvtap, look at the tap's queue.",
    ),
    "memcap": Kind(
        "a memcap",
        "Suricata decoded traffic that it could not track or inspect. Raise the memcap behind the counter: flow.memcap "
        "for flow.*, stream.memcap for tcp.ssn_memcap_drop, stream.reassembly.memcap for the other tcp.*.",
    ),
    "memory": Kind(
        "memory", "Raise `memory`, or use fewer threads, a smaller capture ring, lower memcaps or fewer rules."
    ),
    "disk": Kind(
        "the disk",
        "The workers write the logs themselves. Log fewer event types, or put /var/lib/suribench on a faster disk.",
    ),
    "waiting": Kind(
        "a wait inside Suricata",
        "The workers sleep while packets queue, as they do on a lock. A sweep with `profile: cpu` shows on what.",
    ),
    "canaries": Kind(
        "missed alerts",
        "Look for split flows and memcaps first: `rss_key: symmetric` or `rss_queues: 1` keeps a flow in order. "
        "Then look at the stream depth, bypass and `home_net`.",
    ),
    "sender": Kind(
        "the sender",
        "Suricata may take more. Give the sender more or faster cores, or a faster link.",
    ),
    "max_pps": Kind("the search's max_pps", "Suricata may take more. Raise `max_pps`."),
}
# What to try where a stage takes the most time.
FOR_STAGE = {
    "detection": "fewer or cheaper rules",
    "application layer": "lower body limits, and no parsers that you do not need",
    "streams": "a lower `stream.reassembly.depth` with `stream.bypass`",
    "output": "fewer event types in the logs",
}
# A trial that falls behind while this busy is limited by its CPU, even if a larger ring would have coped.
BUSY, MOSTLY_BUSY = 0.95, 0.85
# Percentages of a core.
BUSY_SOFTIRQ, LEAST_DISK_WAIT, LONG_DISK_WAIT, LONG_CPU_WAIT = 70, 2, 25, 20
# A ring should hold this many seconds of traffic. One that does is not to blame for steady loss.
RING_S = 0.25


class Limit(NamedTuple):
    kind: str
    evidence: str

    @property
    def name(self) -> str:
        return KINDS[self.kind].name


def name_limit(trial: Trial, ring: int | None = None) -> Limit | None:
    """Why a trial was not loss-free. A search gives the `ring` that it needs, if it has measured a higher capacity."""
    if trial.out_of_memory:
        return Limit("memory", "the kernel killed Suricata for lack of memory")
    if known(trial, "memcap_hits") and not is_overloaded(trial):
        return Limit("memcap", f"{number(known(trial, 'memcap_hits'))} hits, counted by {listed(list(trial.memcaps))}")
    if not {"loss", "backlog"}.intersection(trial.shortfalls):
        found = f"{number(known(trial, 'alerts'))} of {number(known(trial, 'alerts_expected'))} canary alerts"
        return Limit("canaries", found) if "missed canaries" in trial.shortfalls else None
    if not (busy := busy_share(trial)):
        return None
    is_full = busy >= BUSY and not ring
    if known(trial, "softirq_percent") >= BUSY_SOFTIRQ:
        return Limit("softirq", f"one core spent {known(trial, 'softirq_percent'):.0f}% of its time in softirq")
    if known(trial, "lost_upstream") > known(trial, "dropped") and (falls_far_short(trial) or not is_full):
        counters = listed(list(trial.upstream_losses))
        return Limit("before_capture", f"{100 * upstream_share(trial):.2g}% of the packets were lost in {counters}")
    disk = known(trial, "disk_wait_percent")
    if disk >= (LONG_DISK_WAIT if is_full else max(LEAST_DISK_WAIT, known(trial, "loss_percent") / 2)):
        return Limit("disk", f"the workers waited for the disk for {disk:.0f}% of the time")
    return _full_worker(trial) if is_full else _idle_worker(trial, ring)


def advised_ring(trial: Trial, pps: float) -> int:
    """A ring for this rate. It holds twice the whole backlog of a trial that lost packets in bursts."""
    counts = [(thread.packets or 0) + (thread.dropped or 0) for thread in trial.threads]
    share = max(counts) / sum(counts) if any(counts) else 1
    backlog = known(trial, "ring_packets") + min(known(trial, "dropped"), pps) * share
    return 2 ** ceil(log2(max(2 * backlog, RING_S * pps * share, 1)))


def _full_worker(trial: Trial) -> Limit:
    workers = [_busy(thread) for thread in trial.threads if not thread.name.startswith(CAPTURE_THREADS)]
    readers = [_busy(thread) for thread in trial.threads if thread.name.startswith(CAPTURE_THREADS)]
    busiest = 100 * busy_share(trial)
    others = max(0, sum(workers) - busiest) / max(len(workers) - 1, 1)
    if len(workers) > 1 and max(workers) > max(readers, default=0) and others < busiest / 2:
        return Limit("one_flow", f"one worker at a time was {busiest:.0f}% busy, and the others {others:.0f}%")
    evidence = f"the busiest thread was {busiest:.0f}% busy"
    waited = max((_busy(thread) - (thread.cpu_percent or 0) for thread in trial.threads), default=0)
    if waited >= LONG_CPU_WAIT:
        evidence += f", and waited for a core for {waited:.0f}% of the time"
    if trial.stages:
        evidence += f". The CPU time went to {listed(_stages(trial), len(trial.stages))}"
        if remedy := FOR_STAGE.get(next(iter(trial.stages))):
            evidence += f", so try {remedy}"
    return Limit("cpu", evidence)


def _idle_worker(trial: Trial, needed: int | None) -> Limit | None:
    has_lost, busy, ring = "loss" in trial.shortfalls, busy_share(trial), known(trial, "ring_packets")
    lost = f"{known(trial, 'loss_percent'):.2g}% lost" if has_lost else "a backlog"
    evidence = f"{lost} while the busiest thread was {busy:.0%} busy"
    pps = known(trial, "achieved_pps") or served_pps(trial)
    if not has_lost or (falls_far_short(trial) and ring >= RING_S * pps):
        if busy >= MOSTLY_BUSY:
            return Limit("cpu", f"{evidence} on average, and at times fully")
        # A short backlog behind idle threads may have any cause.
        return Limit("waiting", evidence) if falls_far_short(trial) else None
    if ring:
        advice = f"a ring-size of {needed or advised_ring(trial, pps)} should do"
        evidence += f". Each ring holds {number(ring)} packets, and {advice}"
    # Only a larger ring can tell the two apart.
    return Limit("bursts", evidence + ", unless the workers wait on a lock" * falls_far_short(trial))


def _stages(trial: Trial) -> list[str]:
    return [f"{stage} ({share:.0f}%)" for stage, share in trial.stages.items() if share >= 1]


def _busy(thread: Thread) -> float:
    return thread.busy_percent or thread.cpu_percent or 0
