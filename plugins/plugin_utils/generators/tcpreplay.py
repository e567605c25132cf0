"""tcpreplay sends a trace over the cables."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ....analysis.suribench.logs.tcpreplay import ReplayLog, read_replay
from ....analysis.suribench.record import Trial
from ...module_utils.order import Replay, ReplayTraffic, Share
from ..cables import Cable
from ..errors import InputError
from ..judge.faults import Record, cause
from ..matrix.values import Factors
from .base import GRACE_S, RATE_TOLERANCE, SLOWNESS, Generator, Sent

if TYPE_CHECKING:
    from ..design.hosts import Hosts
    from ..design.plan import Plan

SLOWEST_DISK_BYTES_PER_S = 20e6
USABLE_MEMORY, TABLE_BYTES_PER_PACKET = 0.8, 110
START_SIGNALS = 3
RATE_SLACK_S, START_AND_EXIT_S = 0.005, 0.1


class Tcpreplay(Generator[ReplayTraffic]):
    name = "tcpreplay"
    ends = {"receiver": "cable", "sender": "tcpreplay", "two_way": False}  # noqa: RUF012

    def fill(self, cell: Factors) -> Factors:
        rate = {} if cell["pps"] or cell["mbps"] else {"multiplier": cell["multiplier"] or 1}
        length = {} if cell["duration"] else {"loops": cell["loops"] or 1}
        return {**cell, **rate, **length, "packet_size": None, "streams": None}

    def order(self, plan: Plan, factors: Factors, hosts: Hosts) -> ReplayTraffic:
        replay = plan.replay(factors)
        hosts.require_fast_links(factors, replay.wanted_pps, replay.bytes / replay.packets)
        return self.at_any_rate(plan, factors, hosts)

    def at_any_rate(self, plan: Plan, factors: Factors, hosts: Hosts) -> ReplayTraffic:
        """The traffic without the check of the link's speed, since a search finds out what the links carry."""
        trace, replay = plan.traces[factors["trace"]], plan.replay(factors)
        if narrow := hosts.narrow_link(factors["nics"], trace.mtu_needed):
            raise InputError(
                f"The trace {factors['trace']} has frames of up to {trace.largest_frame:,} bytes, as a capture made "
                f"with offloads on has. They need {narrow}, or capture again with offloads off."
            )
        shares = _split(replay.replays, hosts.cables(factors["nics"]), factors["nics"])
        needed = trace.bytes + TABLE_BYTES_PER_PACKET * trace.packets
        for sender in (share["sender"] for share in shares):
            if needed > USABLE_MEMORY * ((memory_mib := hosts.facts[sender]["memory_mib"]) << 20):
                raise InputError(
                    f"The trace {factors['trace']} takes {needed >> 20:,} MiB of memory, and {sender} has "
                    f"{memory_mib:,} MiB. Use a shorter capture."
                )
        canaries, at_most = plan.canaries(factors, hosts)
        traffic = ReplayTraffic(
            interfaces=hosts.sending_interfaces(factors["nics"]),
            seconds=replay.seconds,
            deadline_s=SLOWNESS * replay.seconds + GRACE_S + trace.bytes / SLOWEST_DISK_BYTES_PER_S,
            wanted_pps=replay.wanted_pps,
            canaries=canaries,
            canaries_at_most=at_most,
            flows_reused=replay.flows_reused,
            stream=plan.stream(factors),
            replays=replay.replays,
            first_number=1,
            packets=replay.packets,
            copies=replay.copies,
            spread=False,
        )
        return {**traffic, "shares": shares, "signals": START_SIGNALS} if len(shares) > 1 else traffic

    def read(self, trial: Trial, folder: Path, traffic: ReplayTraffic, run: Record, transmitted: int) -> Sent:
        logs = [read_replay(folder / f"tcpreplay-{number}.log") for number in range(1, len(run["replays"]) + 1)]
        for number, (log, process) in enumerate(zip(logs, run["replays"], strict=True), 1):
            # No tcpreplay times the pause in which one takes over from another.
            if (folder / f"tcpreplay-{number}.part2.log").exists():
                log.seconds = max(log.seconds, (process["took_s"] or 0) - START_AND_EXIT_S)
        return how_it_went(traffic, logs, run, by_multiplier=bool(trial.factors["multiplier"]))


def how_it_went(traffic: ReplayTraffic, logs: list[ReplayLog], run: Record, by_multiplier: bool = False) -> Sent:
    sent, planned = sum(log.sent for log in logs), traffic["seconds"]
    if failed := sum(log.failed for log in logs):
        return Sent(f"The sender failed to send {failed:,} packets.")
    if not run["in_time"]:
        return Sent.off_rate(f"it had not finished after {traffic['deadline_s']:.0f} s, and was stopped.")
    for log, process in zip(logs, run["replays"], strict=True):
        if process["status"] or not log.complete:
            return Sent(f"The sender failed: tcpreplay ended early ({cause(process)}).")
    if sent != traffic["packets"]:
        return Sent(f"The sender sent {sent:,} packets instead of {traffic['packets']:,}.")
    for log in logs:
        # A replay's time runs from its first packet to its last, which is one gap short.
        if abs(log.seconds - planned) > planned * (RATE_TOLERANCE + 1 / log.sent) + RATE_SLACK_S:
            hint = (
                " tcpreplay keeps pps and mbps better than a multiplier."
                if by_multiplier
                else " Split the rate over more replays with load." * (log.seconds > planned)
            )
            achieved = sent / max(log.seconds, 1e-6)
            return Sent.off_rate(f"{achieved:,.0f} packets/s instead of {traffic['wanted_pps']:,.0f}.{hint}")
    ends = [process["ended"] for process in run["replays"]]
    return Sent.between(min(end - log.seconds for end, log in zip(ends, logs, strict=True)), max(ends), planned)


def _split(replays: list[Replay], cables: list[Cable], nics: int) -> list[Share]:
    """Split the replays among the senders. They take the receiver's interfaces, and each one's cables, in turn."""
    targets = list(dict.fromkeys(cable.target for cable in cables))
    by_sender: dict[str, list[tuple[str, Replay]]] = {}
    for number, replay in enumerate(replays):
        leading = [cable for cable in cables if cable.target == targets[number % nics]]
        cable = leading[number // nics % len(leading)]
        by_sender.setdefault(cable.sender, []).append((cable.source, replay))
    shares: list[Share] = []
    for sender, own in by_sender.items():
        shares.append(
            Share(
                sender=sender,
                interfaces=list(dict.fromkeys(source for source, __ in own)),
                replays=[replay for __, replay in own],
                suffix=str(len(shares) + 1) if shares else "",
                first_number=1 + sum(len(share["replays"]) for share in shares),
            )
        )
    return shares


TCPREPLAY = Tcpreplay()
GENERATORS = (TCPREPLAY,)
