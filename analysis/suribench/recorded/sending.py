"""What each generator sent, and whether it did so as asked."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..logs.tcpreplay import read_replay
from ..record import Trial
from . import faults
from .faults import Record

MOST_UNTIMED = 0.1
START_AND_EXIT_S = 0.1


@dataclass
class Sending:
    fault: str | None = None
    # When it began and ended, on the sender's clock.
    span: tuple[float, float] | None = None
    # The frames of the count `sent` that the receiver transmitted.
    answers: int = 0
    # Of a file, what the engine had read before it could be held.
    untimed_share: float = 0


def joined(run: Record, other: Record) -> Record:
    """Add another sender's replays, on the first one's clock. Both heard the start signal at the same moment."""
    offset = run["signalled"] - other["signalled"]
    replays = [{**replay, "ended": replay["ended"] and replay["ended"] + offset} for replay in other["replays"]]
    summed = {name: run[name] + other[name] for name in ("transmitted", "lost_links")}
    return {**run, **summed, "in_time": run["in_time"] and other["in_time"], "replays": run["replays"] + replays}


def from_tcpreplay(trial: Trial, folder: Path, asked: Record, run: Record, transmitted: int) -> Sending:
    replays = [read_replay(folder / f"tcpreplay-{number}.log") for number in range(1, len(run["replays"]) + 1)]
    for number, (replay, process) in enumerate(zip(replays, run["replays"], strict=True), 1):
        # No tcpreplay times the pause in which one takes over from another.
        if (folder / f"tcpreplay-{number}.part2.log").exists():
            replay.seconds = max(replay.seconds, (process["took_s"] or 0) - START_AND_EXIT_S)
    fault = faults.sender_fault(asked, replays, run)
    return Sending(fault, None if fault else faults.traffic_span(replays, run))


def from_iperf(trial: Trial, folder: Path, asked: Record, run: Record, transmitted: int) -> Sending:
    """iperf counts no packets for TCP, so `sent` is what both ends' NICs transmitted."""
    traffic, sent = asked["traffic"], run["transmitted"] + transmitted
    trial.measures["sent"] = sent
    if not run["in_time"]:
        return Sending(f"iperf had not finished after {traffic['deadline_s']:.0f} s, and was stopped.")
    seconds = []
    for number, process in enumerate(run["replays"], 1):
        report = _iperf_report(folder / f"iperf-{number}.json")
        if process["status"] or "error" in report or not report:
            return Sending(f"iperf failed: {report.get('error') or faults.cause(process)}.")
        total = report["end"].get("sum_sent") or report["end"]["sum"]
        if abs(share := total["bits_per_second"] / run["wanted_bits_per_s"] - 1) > faults.RATE_TOLERANCE:
            return Sending(f"The sender missed the rate: iperf's bandwidth was {share:+.1%} off.")
        seconds.append(total["seconds"])
    ends = [process["ended"] for process in run["replays"]]
    began = min(end - length for end, length in zip(ends, seconds, strict=True))
    trial.measures.update(traffic_s=max(seconds), achieved_pps=sent / max(seconds))
    return Sending(faults.spread_fault(max(ends) - began, traffic["seconds"]), (began, max(ends)), transmitted)


def from_file(trial: Trial, folder: Path, asked: Record, run: Record, transmitted: int) -> Sending:
    import orjson

    trial.measures.update(sent=asked["traffic"]["packets"], dropped=0)
    untimed = orjson.loads((folder / "engine-released.json").read_bytes())["share_read"]
    if untimed > MOST_UNTIMED:
        return Sending(f"Suricata had read {untimed:.0%} of the capture before it could be timed. Raise loops.")
    return Sending(untimed_share=untimed)


READERS = {"tcpreplay": from_tcpreplay, "iperf_tcp": from_iperf, "iperf_udp": from_iperf, "offline": from_file}


def _iperf_report(path: Path) -> Record:
    """Warnings may come before the report, and a client that was killed leaves none."""
    import orjson

    text = path.read_bytes()
    try:
        return orjson.loads(text[text.find(b"{") : text.rfind(b"}") + 1])
    except orjson.JSONDecodeError:
        return {}
