"""What is known of one trial: the content of trial.json, and what the tables are made from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

FORMAT = 1

Status = Literal["ok", "invalid", "failed"]
Cause = Literal["sender_rate", "set_aside"]
Bypass = Literal["filter", "engine"]
# A stored record is checked against the annotations here. With `float` alone, a count would come back as one.
FactorValue = bool | str | int | float | None

# The tables' numeric columns, in order. A trial leaves out, or sets to None, what it does not know.
MEASURES = (
    "sent",
    "captured",
    "decoded",
    "decoded_bytes",
    "dropped",
    "bypassed",
    "lost_upstream",
    "unaccounted",
    "loss_percent",
    "alerts",
    "memcap_hits",
    "wrong_thread",
    "achieved_pps",
    "drain_s",
    "cpu_percent",
    "memory_mib",
    "host_cpu_percent",
    "host_memory_mib",
    "alerts_expected",
    "wanted_pps",
    "foreign",
    "bypassed_bytes",
    "swapped_pages",
    "rules_loaded",
    "rules_rejected",
    # dockerd, containerd and their helpers; or libvirtd and QEMU, whose figures hold the whole guest.
    "runtime_cpu_percent",
    "runtime_memory_mib",
    # All that the setup runs on the receiver: the engine and its runtime, each counted once.
    "setup_cpu_percent",
    "setup_memory_mib",
    # The whole guest, as it sees itself.
    "guest_cpu_percent",
    "guest_memory_mib",
    "threads_wanted",
    "threads_started",
    # The standard deviation of the packet rate from sample to sample, as a share of its mean.
    "pps_variation_percent",
    "rules_load_s",
    "achieved_mbps",
    # Decoded, and then passed over because `stream.bypass` or a rule had given up the flow.
    "engine_bypassed",
    # What the packet threads, or else the replays, lost to other work, steal and pauses.
    "lost_time_s",
    # Matches beyond the most that one packet may raise.
    "alerts_discarded",
    # Frames that the engine took from its ring a second time. `decoded` leaves them out.
    "read_twice",
    # The share of the time in which the busiest packet thread of the moment ran, or waited for a CPU.
    "busiest_percent",
    "disk_wait_percent",
    # On the core that had most of it.
    "softirq_percent",
    # The frames that each capture thread's ring holds.
    "ring_packets",
)
TIMINGS = ("start_s", "traffic_s", "stop_s")


class InputError(Exception):
    """Logs or results that cannot be used. The message names the cause and the remedy."""


@dataclass
class Series:
    """Values over time, in seconds from the start of traffic."""

    seconds: list[int | float]
    values: list[int | float]


@dataclass
class Thread:
    """One packet thread of the engine."""

    name: str
    packets: int | None = None
    cpu_percent: float | None = None
    # In autofp mode the workers count no packets, so their TCP sessions show the balance.
    sessions: int | None = None
    # What its own ring dropped.
    dropped: int | None = None
    # The share of the time in which it ran, or waited for a CPU.
    busy_percent: float | None = None


@dataclass
class Signature:
    """A rule that fired."""

    alerts: int
    revision: int = 0
    message: str = ""


@dataclass
class EngineReport:
    """What the engine said about itself."""

    version: str | None = None
    profiling: bool | None = None
    warnings: list[str] = field(default_factory=list)
    # Each as "sid 5: the reason".
    rejected_rules: list[str] = field(default_factory=list)
    rules_loaded: int | None = None
    rules_rejected: int | None = None
    # None where the log mentions no XDP or eBPF filter.
    filter_loaded: bool | None = None


@dataclass
class Trial:
    id: str
    factors: dict[str, FactorValue]
    repetition: int | None = None
    status: Status = "ok"
    reason: str = ""
    # The cause in a form that code can compare. `reason` is for people.
    cause: Cause | None = None
    # A failed trial that is the cell's answer, and is not tried again.
    out_of_memory: bool = False
    # Something outside the trial could explain its result, or its failure.
    disturbed: bool = False
    measures: dict[str, int | float | None] = field(default_factory=dict)
    # None where the logs cannot tell. `shortfalls` says why not: "loss", "backlog", "memcap", "missed canaries".
    loss_free: bool | None = None
    shortfalls: list[str] = field(default_factory=list)
    flows_reused: bool | None = None
    # What was to take out the flows that the engine gives up: an XDP or eBPF filter, or the engine itself.
    bypass: Bypass | None = None
    # Where an earlier release reused flows that were to be distinct, the number of copies that it sent over and over.
    flow_copies: int | None = None
    # By sid, or by "gid:sid" where the gid is not 1. None where no log names the alerts that were counted.
    signatures: dict[str, Signature] | None = None
    # Events other than alerts, by type. One that is absent may not have been logged.
    events: dict[str, int] = field(default_factory=dict)
    # Transactions by protocol; flows, where its parser counts none. None where Suricata has no such counters.
    parsed: dict[str, int] | None = None
    # What a reader of this trial's figures should know, such as that its log was cut off.
    notes: list[str] = field(default_factory=list)
    # Named counters behind `memcap_hits` and `lost_upstream`, the non-zero ones only.
    memcaps: dict[str, int] = field(default_factory=dict)
    upstream_losses: dict[str, int] = field(default_factory=dict)
    engine: EngineReport = field(default_factory=EngineReport)
    threads: list[Thread] = field(default_factory=list)
    # The percentage of the packet threads' CPU time in each stage, such as "detection". Only where they were busy.
    stages: dict[str, float] = field(default_factory=dict)
    # Cumulative: captured, decoded, dropped. Levels: cpu_percent, memory_mib (the engine), host_cpu_percent,
    # host_softirq_percent, host_memory_mib (the receiver), sender_cpu_percent, sender_memory_mib (the replays),
    # runtime_cpu_percent, runtime_memory_mib, guest_cpu_percent, guest_memory_mib, cable_pps (both ways),
    # busiest_percent.
    series: dict[str, Series] = field(default_factory=dict)
    # Only trials run by suribench have these.
    cell: str | None = None
    attempt: int | None = None
    receiver: str | None = None
    sender: str | None = None
    started: str | None = None
    # When the ansible-playbook run that made the trial began; a resumed sweep has several.
    run: str | None = None
    # Read from the running engine: checksums of its binary, libraries, rules and config; the receiver's kernel,
    # kernel_args and mitigations; a guest's same three as guest_*, and its accelerator, "kvm" or "emulation".
    ran: dict[str, Any] = field(default_factory=dict)
    # The factors as the host had them, such as a ring that the driver rounded.
    in_force: dict[str, FactorValue] = field(default_factory=dict)
    # Only in a search: `kind`, `pps`, `seconds`, `replays`, and `earlier`, the probes that its engine had had before.
    probe: dict[str, Any] = field(default_factory=dict)
