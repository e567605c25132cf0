"""Plan the tcpreplay processes of one cell, and what they will send."""

import functools
import math
import mmap
from bisect import bisect_left
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from ...module_utils.address_shift import AddressShift
from ...module_utils.trace_copy import copy_names
from ..errors import InputError
from .normalise import INDEX_FILE, PAIRS_FILE
from .trace import Trace

LONGEST_PAUSE_SECONDS = 300
# tcpreplay takes 1,024 files at most.
_MOST_FILES = 1000
# What --preload-pcap holds for a packet beside its bytes: a list node, and headroom for editing.
_PRELOAD_OVERHEAD = 600
# When it follows timestamps, tcpreplay falls behind by whatever each sleep overruns.
_FASTEST_SLEEPING_PPS = 400


@dataclass(frozen=True)
class Replay:
    """One tcpreplay process."""

    files: list[str]  # in the sender's trace folder
    args: list[str]  # the rate, --loop and --limit
    timer: str  # for --timer: "nano" sleeps, "gtod" spins on a core
    packets: int


@dataclass(frozen=True)
class ReplayPlan:
    replays: list[Replay]
    packets: int
    bytes: int
    seconds: float
    wanted_pps: float
    canaries: int | None  # the alerts that the built-in rules must raise; None if unknown
    canaries_at_most: int | None  # more than `canaries` only if the replay stops inside a canary's flow
    flows_reused: bool
    preload_bytes: int  # the memory that the replays take together
    copies: dict[str, Any]  # an entry for the trace_copies module


def plan_replay(
    trace: Trace,
    *,
    home_net: list[str],
    load: int,
    flows: str,
    rate: tuple[str, float],
    loops: int | None,
    duration: float | None,
    budget_bytes: int,
) -> ReplayPlan:
    """Plan `load` concurrent replays, each at `rate`. Each gets one file, whatever the budget."""
    kind, speed = rate
    capacity = distinct_copies(trace, home_net)
    if kind == "multiplier":
        _require_usable_timestamps(trace, speed)
        if math.isclose(trace.longest_gap * (trace.packets - 1), trace.seconds):
            # Evenly spaced packets: --pps says the same, and tcpreplay makes up for lost time only at a fixed rate.
            kind, speed = "pps", round(speed / trace.longest_gap, 6)
    limit = trace.packets * (loops or 1) if duration is None else _packets_within(trace, kind, speed, duration)
    whole_loops, rest = divmod(limit, trace.packets)
    rest_seconds, rest_bytes = _sent_with(trace, rest)
    size = whole_loops * trace.bytes + rest_bytes
    recorded_seconds = whole_loops * trace.seconds + rest_seconds
    seconds = {"multiplier": recorded_seconds, "pps": limit, "mbps": size * 8 / 1e6}[kind] / speed

    passes = whole_loops + bool(rest)
    file_bytes = trace.bytes + trace.packets * _PRELOAD_OVERHEAD
    if flows == "shared":
        files_each = count = 1
    elif load > capacity:
        raise InputError(
            f"The trace {trace.source} has too many hosts for load {load}: the addresses on their side of home_net "
            f"last for {capacity} distinct {'copy' if capacity == 1 else 'copies'}. "
            "Widen home_net, lower load, or set flows: shared."
        )
    else:
        files_each = max(1, min(passes, capacity // load, int(budget_bytes // (load * file_bytes)), _MOST_FILES))
        count = load * files_each
    names = _copy_names(trace.name, tuple(home_net), count)
    args = [f"--{kind}={Decimal(str(speed)):f}", f"--loop={math.ceil(passes / files_each)}", f"--limit={limit}"]
    timer = "gtod" if kind == "multiplier" and limit / seconds > _FASTEST_SLEEPING_PPS else "nano"
    reused = count < load * passes

    canaries = at_most = None
    if trace.canary_spans is not None and not reused:
        canaries = load * sum(whole_loops + (end <= rest) for __, end in trace.canary_spans)
        at_most = load * sum(whole_loops + (start <= rest) for start, __ in trace.canary_spans)
    return ReplayPlan(
        replays=[Replay(names[number % count :: load], list(args), timer, limit) for number in range(load)],
        packets=load * limit,
        bytes=load * size,
        seconds=seconds,
        wanted_pps=load * limit / seconds,
        canaries=canaries,
        canaries_at_most=at_most,
        flows_reused=reused,
        preload_bytes=load * files_each * file_bytes,
        copies={"trace": trace.name, "home_net": list(home_net), "count": count},
    )


_copy_names = functools.lru_cache(maxsize=256)(copy_names)


def distinct_copies(trace: Trace, home_net: list[str]) -> int:
    """Count the distinct copies that the address space allows."""
    return _capacity(trace.path, trace.source, tuple(home_net))


@functools.cache
def _capacity(path: str, source: str, home_net: tuple[str, ...]) -> int:
    pairs = Path(path).with_name(PAIRS_FILE).read_text().split()
    if not pairs:
        raise InputError(f"The trace {source} holds no IP packet, so no rule would inspect it. Choose another capture.")
    try:
        shift = AddressShift(map(bytes.fromhex, pairs), home_net)
    except ValueError as error:
        raise InputError(f"home_net: {error}. Give networks such as 10.0.0.0/8 or !10.1.0.0/16, or `any`.") from error
    if not shift.hosts_at_home():
        raise InputError(
            f"No address of the trace {source} is inside home_net ({', '.join(home_net)}), so most rules would never "
            "look at it. Set home_net to the network that it was captured in, or to `any`."
        )
    return shift.capacity()


def _require_usable_timestamps(trace: Trace, multiplier: float) -> None:
    if trace.longest_gap / multiplier > LONGEST_PAUSE_SECONDS:
        days = trace.longest_gap / 86400
        gap = f"{days:,.0f} days" if days >= 2 else f"{trace.longest_gap / 60:,.0f} minutes"
        raise InputError(
            f"The timestamps of the trace {trace.source} have a gap of {gap}, as merged captures do, and a replay "
            "at recorded speed or by multiplier would sit through it. Set pps or mbps instead."
        )
    if not trace.seconds:
        raise InputError(
            f"All packets of the trace {trace.source} have the same timestamp, so it has no recorded speed. "
            "Set pps or mbps."
        )


def _packets_within(trace: Trace, kind: str, speed: float, duration: float) -> int:
    """Count the packets that one replay sends in `duration` seconds."""
    times, sizes = _index(trace.path)
    if kind == "pps":
        packets = round(speed * duration)
    else:
        # The microseconds of the recording, or the bytes, that the duration covers.
        marks, amount = (times, speed * duration * 1e6) if kind == "multiplier" else (sizes, speed * duration * 1e6 / 8)
        whole_loops, rest = divmod(round(amount), marks[-1])
        packets = whole_loops * trace.packets + bisect_left(marks, rest)
    if packets < 2 or (kind == "multiplier" and packets < trace.packets and not times[packets - 1]):
        raise InputError(
            f"A duration of {duration:g} s at {kind} {speed:g} ends before the trace {trace.source} gets going. "
            "Raise the duration or the rate."
        )
    return packets


def _sent_with(trace: Trace, packets: int) -> tuple[float, int]:
    """Return the recorded seconds and the bytes of the first packets of a trace."""
    times, sizes = _index(trace.path)
    return (times[packets - 1] / 1e6, sizes[packets - 1]) if packets else (0, 0)


@functools.lru_cache(maxsize=64)
def _index(path: str) -> tuple[memoryview, memoryview]:
    with Path(path).with_name(INDEX_FILE).open("rb") as file:
        entries = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)).cast("Q")
    return entries[0::2], entries[1::2]
