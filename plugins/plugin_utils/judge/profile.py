"""Turn the summary that perf left on the host into a trial's profile.json."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from ....analysis.suribench.profile_file import FILE, PACKET_THREADS, PERF_ITSELF, packet_calls
from ....analysis.suribench.record import FORMAT, Trial
from .faults import Record

# The profiler's window and the monitor's are read moments apart.
SLACK_S, SLACK_SHARE = 0.25, 0.05
LOCK_CALLERS = 2
PERF_FUNCTIONS = ("perf_", "__perf_", "trace_syscall_", "__traceiter_sys_")


def add_profile(trial: Trial, folder: Path, began: float, ended: float) -> str | None:
    """Return the reason if the trial lacks the profile that it was to have."""
    import orjson

    kind = trial.factors.get("profile") or "none"
    if kind == "none":
        return None
    path = folder / "perf-summary.json"
    if not path.exists():
        return "The profiler left no profile. See perf.log in the trial's folder."
    summary = orjson.loads(path.read_bytes())
    if "error" in summary:
        return f"No profile: {summary['error']}"
    apart = max(abs(summary["began"] - began), abs(summary["ended"] - ended))
    if apart > max(SLACK_S, SLACK_SHARE * (ended - began)):
        return f"The profile misses the start or the end of the traffic by {apart:.2f} s."
    if not summary["stacks" if kind == "cpu" else "calls"]:
        return "The profile is empty. Send more traffic."
    profile = {"format": FORMAT, "kind": kind, "seconds": round(summary["ended"] - summary["began"], 6)}
    profile |= _cpu(summary) if kind == "cpu" else _calls(summary)
    trial.measures.update(_wait_measures(profile) if kind == "cpu" else _call_measures(profile, trial))
    (folder / FILE).write_bytes(orjson.dumps(profile) + b"\n")
    return None


def _wait_measures(profile: Record) -> dict[str, float]:
    """Shares of the packet threads' time."""
    seconds: Counter[str] = Counter()
    for thread in profile["threads"]:
        if thread["name"].startswith(PACKET_THREADS):
            seconds.update(thread["seconds"])
    states = ("mutex", "condition", "poll") if seconds else ()
    return {f"{state}_wait_percent": round(100 * seconds[state] / seconds.total(), 4) for state in states}


def _call_measures(profile: Record, trial: Trial) -> dict[str, float | None]:
    calls, decoded = sum(call["count"] for call in profile["calls"]), trial.measures.get("decoded")
    ratio = round(1000 * packet_calls(profile).total() / decoded, 3) if decoded else None
    return {"syscalls": calls, "syscalls_per_1000_packets": ratio}


def _calls(summary: Record) -> Record:
    rows = sorted(summary["calls"], key=lambda row: -row[2])
    return {"calls": [{"thread": thread, "call": call, "count": count} for thread, call, count in rows]}


def _cpu(summary: Record) -> Record:
    frames = [*((library, function) for library, function in summary["frames"]), PERF_ITSELF]
    names = {int(number): thread["name"] for number, thread in summary["threads"].items()}
    total = sum(stack["period"] for stack in summary["stacks"])
    samples: Counter[Any] = Counter()
    periods: Counter[Any] = Counter()
    for stack in summary["stacks"]:
        key = (names.get(stack["thread"], "unknown"), _fold(stack["frames"], frames))
        samples[key] += stack["samples"]
        periods[key] += stack["period"]
    return {
        "clock": summary["clock"],
        "hertz": summary["hertz"],
        "samples": samples.total(),
        "threads": [
            {**thread, "seconds": {state: round(seconds, 6) for state, seconds in thread["seconds"].items()}}
            for thread in summary["threads"].values()
            if thread["seconds"]
        ],
        "locks": _locks(summary["locks"], frames),
        "frames": [{"library": library, "function": function or None} for library, function in frames],
        "stacks": [
            {"thread": thread, "frames": stack, "samples": samples[thread, stack], "share": period / total}
            for (thread, stack), period in periods.most_common()
        ],
    }


def _fold(stack: list[int], frames: list[tuple[str, str]]) -> tuple[int, ...]:
    """A run of unnamed frames in one library becomes one frame, and so does the kernel's work for perf."""
    folded: list[int] = []
    for frame in stack:
        library, function = frames[frame]
        if library == "kernel" and function.startswith(PERF_FUNCTIONS):
            return (*folded, len(frames) - 1)
        if function or folded[-1:] != [frame]:
            folded.append(frame)
    return tuple(folded)


def _locks(locks: list[Record], frames: list[tuple[str, str]]) -> list[Record]:
    """Waits for a mutex by who asked for it: the innermost frames, from the first one outside libc."""
    sites: dict[tuple[int, ...], Record] = defaultdict(lambda: {"seconds": 0, "waits": 0})
    for lock in locks:
        stack = list(_fold(lock["frames"], frames))
        inside = []
        while stack and frames[stack[-1]][0].startswith(("libc.", "libc-", "libpthread", "kernel")):
            inside.append(stack.pop())
        # The function that was called in libc tells a mutex of Suricata's from one inside malloc or stdio.
        site = sites[(*stack[-LOCK_CALLERS:], *inside[-1:])]
        site["seconds"] = round(site["seconds"] + lock["seconds"], 6)
        site["waits"] += lock["waits"]
    return sorted(({"frames": stack, **site} for stack, site in sites.items()), key=lambda site: -site["seconds"])
