"""Plan the tcpreplay processes of one cell, and what they will send."""

import functools
import math
import mmap
from bisect import bisect_left
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from ...module_utils.order import Replay
from ..errors import InputError
from .trace import Trace

LONGEST_PAUSE_SECONDS = 300
# For estimates: how fast Suricata reads a file.
READING_PPS = 50_000
# When it follows timestamps, tcpreplay falls behind by whatever each sleep overruns.
_FASTEST_SLEEPING_PPS = 400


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
    copies: int  # how many distinct copies of the trace they send


def plan_replay(
    trace: Trace,
    *,
    load: int,
    flows: str,
    rate: tuple[str, float],
    loops: int | None,
    duration: float | None,
) -> ReplayPlan:
    """Plan `load` concurrent replays, each at `rate`."""
    kind, speed = rate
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
    distinct = flows == "distinct"
    copies = load * passes if distinct else 1
    args = [f"--{kind}={Decimal(str(speed)):f}"]
    timer = "gtod" if kind == "multiplier" and limit / seconds > _FASTEST_SLEEPING_PPS else "nano"
    reused = copies < load * passes

    canaries = at_most = None
    if trace.canary_spans is not None and not reused:
        canaries = load * sum(whole_loops + (end <= rest) for __, end in trace.canary_spans)
        at_most = load * sum(whole_loops + (start <= rest) for start, __ in trace.canary_spans)
    return ReplayPlan(
        replays=[
            Replay(
                first_copy=number * distinct,
                copy_step=load * distinct,
                packets=limit,
                pace=kind,
                args=args,
                timer=timer,
            )
            for number in range(load)
        ],
        packets=load * limit,
        bytes=load * size,
        seconds=seconds,
        wanted_pps=load * limit / seconds,
        canaries=canaries,
        canaries_at_most=at_most,
        flows_reused=reused,
        copies=copies,
    )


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
    times, sizes = _index(Path(trace.path).with_name(trace.index))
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
    times, sizes = _index(Path(trace.path).with_name(trace.index))
    return (times[packets - 1] / 1e6, sizes[packets - 1]) if packets else (0, 0)


@functools.lru_cache(maxsize=64)
def _index(path: Path) -> tuple[memoryview, memoryview]:
    with path.open("rb") as file:
        entries = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)).cast("Q")
    return entries[0::2], entries[1::2]
