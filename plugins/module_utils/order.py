"""The order: what one trial is to do. The controller writes it, the hosts obey it, and the judge reads it back."""

from __future__ import annotations

from typing import Any, Literal, TypedDict

Side = Literal["receiver", "sender"]


class Timeouts(TypedDict):
    """In seconds. The role `sweep` explains each."""

    start_s: float
    drain_s: float
    stop_s: float
    stall_s: float
    sample_s: float


class Tolerances(TypedDict):
    unaccounted: float  # A share of the packets sent.
    drain_s: float  # A shorter drain is never a backlog.
    lost_time: float  # A share of the trial's time.


class Launch(TypedDict):
    """What the engine's command line is made of."""

    binary: str
    classification_config: str | None
    reference_config: str | None
    # The names, by content, under which the receiver keeps these.
    config: str
    rules: str
    side_files: str | None
    own_thresholds: bool
    overrides: dict[str, str]  # Settings that go on the command line.


class EngineTest(Launch):
    with_rules: bool


class GuestOrder(TypedDict):
    accelerator: Literal["kvm", "emulation"]
    memory_mib: int
    cpus: list[int]
    mtu: int
    kernel_args: list[str]


class Placement(TypedDict):
    """Where the engine runs, and within what limits."""

    runtime: str | None  # The role RUNTIME_runtime makes the container or the guest.
    image: str | None
    interfaces: list[str]  # Empty where the engine reads a file.
    macvtaps: list[str]
    memory_mib: int | None
    cpus: list[int] | None
    guest: GuestOrder | None


class EngineOrder(Launch, Placement):
    """The receiver's part of an order. Every setting that can be read back is checked before traffic starts."""

    sha256: str
    version: str
    profiling: bool  # Whether the build has Suricata's own profiling code.
    config_test: str
    rules_test: str
    rules_loaded: int  # 0 until the engine has tested the rules.
    runmode: str
    capture_threads: int  # For each interface.
    worker_threads: int | None
    settings: dict[str, Any]  # What the matrix and the tuning set, by dotted key.
    is_filtered: bool  # Whether the user's own file has a bpf-filter.
    event_types: list[str]
    quiet_s: float  # The longest that a packet can wait in a block of the ring that is not full.
    profile: str  # What perf is to record.
    kernel: str
    kernel_args: list[str]
    host: dict[str, Any]  # For host_tuning.apply_host.
    pins: dict[str, list[int]]  # By interface, the CPU of each capture thread.
    xdp: str
    cpu_redirect: dict[str, list[int]]
    programs: list[str]  # The eBPF programs that must be loaded.


class Stream(TypedDict):
    """The names of a prepared trace's files."""

    trace: str
    index: str
    sites: str
    shift: str


class Passes(TypedDict):
    """A number of packets, taken from copy `first_copy` of the trace and from every `copy_step`th copy after it."""

    first_copy: int
    copy_step: int
    packets: int


class Replay(Passes):
    """One tcpreplay process."""

    pace: str  # "pps", "mbps", "multiplier" or "top"
    args: list[str]
    timer: str  # "nano" sleeps, and "gtod" spins on a core.


class Share(TypedDict):
    """What one of several senders does differently."""

    sender: str
    interfaces: list[str]
    replays: list[Replay]
    suffix: str  # Tells its files from the other senders'.
    first_number: int


class OfflineFile(TypedDict):
    """A capture that the receiver writes before the first trial."""

    name: str
    bytes: int
    stream: Stream
    replays: list[Passes]


class _SomeTraffic(TypedDict, total=False):
    shares: list[Share]
    signals: int  # The copies, on each cable, of the frame that starts the shares.
    file: OfflineFile


class Traffic(_SomeTraffic):
    """The keys that all generators' traffic has. Each generator adds its own."""

    interfaces: list[str]  # The sender's test interfaces. Empty where nothing is sent.
    seconds: float
    deadline_s: float
    wanted_pps: float | None
    # The alerts that the built-in rules must and may raise. They differ if the traffic ends inside a canary's flow.
    canaries: int | None
    canaries_at_most: int | None
    flows_reused: bool


class ReplayTraffic(Traffic):
    stream: Stream
    replays: list[Replay]
    first_number: int  # Of the replays' logs.
    packets: int
    copies: int  # How many distinct copies of the trace they send.
    spread: bool  # Whether each replay gets a transmit queue of its own.


class IperfTraffic(Traffic):
    is_udp: bool
    clients_per_nic: int
    streams: int
    packet_size: int
    client_pps: float


class OfflineTraffic(Traffic):
    packets: int


class GeneratorEnds(TypedDict):
    """The files in module_utils/generators that carry a generator out."""

    receiver: str
    sender: str | None
    two_way: bool  # Whether the receiver answers.


class Probe(TypedDict):
    """A trial of a search."""

    kind: str
    pps: int
    seconds: float
    replays: int
    earlier: int  # The probes that its engine has had before.


class Warm(TypedDict):
    """For a search's engine, which goes on running from probe to probe."""

    starts_beside: bool  # Whether it loads its rules in the background, while the sender's ceiling is measured.
    raises_memcaps: bool
    keeps_events: bool


class Order(TypedDict):
    id: str
    steps: str  # The file in roles/sweep/tasks/steps that carries it out.
    cell: str
    repetition: int
    attempt: int
    run: str  # When the playbook's run began.
    ticket: str | None  # The name under which the hosts keep its logs for a later run.
    folder: str  # On the controller, until the trial is committed.
    factors: dict[str, Any]
    receiver: str
    sender: str
    shared_kernel: bool
    starts_block: bool  # Whether the receiver may have another boot than the cell needs.
    engine: EngineOrder
    generator: GeneratorEnds
    traffic: Traffic
    sender_cpus: list[int]
    timeouts: Timeouts
    tolerances: Tolerances
    probe: Probe | None
    warm: Warm | None
