"""What the hosts are to do in one probe."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from math import ceil

from .....analysis.suribench.record import Trial
from .....analysis.suribench.search import CEILING, CONFIRMATION, LONG, REHEARSAL, SHORT, Search
from ....module_utils.order import Probe, Replay, ReplayTraffic, Warm
from ....module_utils.suricata import command_socket
from ...design.design import Design, FittedCell
from ...generators.tcpreplay import TCPREPLAY
from ...suricata.config.base import parse_config
from ...suricata.releases import must_stop_to_count
from ..base import Request
from .choosing import NextProbe
from .matrix import SHORTEST_PROBE_S

MOST_REPLAYS = 64
# From this release on, the command socket is always built in, and an idle engine keeps its counters up to date.
FIRST_WITH_SOCKET = 6
# A replay is given no more than this share of what it managed at the ceiling, while there are cores for more.
REPLAY_SHARE = 0.6
# A rate above what any one tcpreplay can send.
BEYOND_REACH_PPS, CEILING_S = 20_000_000, 1
# A warm engine's flows linger, so it is replaced after this many packets.
WARM_PACKETS = 20_000_000
# A warm engine that its controller has left ends after this time and these many long probes.
WARM_S, WARM_PROBES = 300, 4


@dataclass
class WarmEngine:
    """What the running engine has been sent so far."""

    began: float = field(default_factory=time.monotonic)
    probes: int = 0
    copies: int = 0
    last_was_quick: bool = False


class Prober:
    def __init__(self, design: Design, cell: FittedCell, search: Search, sender_cores: int) -> None:
        self.design, self.cell, self.search = design, cell, search
        factors = cell.factors
        self.capacity = design.plan.shift(factors).capacity
        self.most_load = max(factors["load"], min(sender_cores, MOST_REPLAYS, self.capacity) // factors["nics"])
        self.lifetime_s = WARM_S + WARM_PROBES * search.settings.probe_s

    def requests(
        self, step: NextProbe, running: WarmEngine | None, first: Request
    ) -> tuple[list[Request], WarmEngine | None]:
        """The probe, after the start of an engine if it needs one; and the engine that it leaves running."""
        if step.kind == CEILING:
            return [replace(_described(first, step, self._flood(), CEILING_S, 0), steps="ceiling")], None
        seconds = self._short_s(step.pps) if step.kind == SHORT else self.search.settings.probe_s
        traffic = self._traffic(step.pps, seconds)
        if step.kind == CONFIRMATION or must_stop_to_count(self.cell.engine):
            return [_described(first, step, traffic, seconds, 0)], None
        if running is None or not self._serves(running, traffic):
            running = WarmEngine()
        # Only stats.log counts canaries, and shows whether the memory suffices for a single probe.
        quick = step.kind != LONG and traffic["canaries"] is None and running.probes > 0 and self._obeys_socket()
        if step.kind == REHEARSAL and not quick:
            step = NextProbe(LONG, step.pps)
        scale = 1 + running.copies / traffic["copies"] if self._obeys_socket() else 1
        probe = replace(
            _described(first, step, _from_copy(traffic, running.copies), seconds, running.probes),
            steps="probe",
            engine={**self.cell.engine, "overrides": self.cell.engine["overrides"] | command_socket.SETTINGS},
            warm=Warm(quick=quick, follows_quick=running.last_was_quick, memcap_scale=scale),
        )
        whole_life: ReplayTraffic = {**traffic, "seconds": self.lifetime_s, "deadline_s": self.lifetime_s}
        start = [] if running.probes else [replace(probe, steps="warm_up", commits=False, traffic=whole_life)]
        return [*start, probe], WarmEngine(running.began, running.probes + 1, running.copies + traffic["copies"], quick)

    def _obeys_socket(self) -> bool:
        return int(self.cell.engine["version"].partition(".")[0]) >= FIRST_WITH_SOCKET

    def _short_s(self, pps: int) -> float:
        """A small ring overflows, and so shows an overload, sooner than its backlog would."""
        engine, settings = self.cell.engine, self.search.settings
        config = parse_config(self.design.configs[engine["config"]], "The cell's configuration")
        frames = int(config["af-packet"][0].get("ring-size") or 2 * int(config.get("max-pending-packets") or 1024))
        packets = frames * engine["capture_threads"] * len(engine["interfaces"])
        return round(min(max(SHORTEST_PROBE_S, packets / (settings.resolution * pps)), settings.short_s), 1)

    def _serves(self, warm: WarmEngine, traffic: ReplayTraffic) -> bool:
        """Whether the engine is sound, has time left, and can be sent flows that it has never seen."""
        most = min(self.capacity, WARM_PACKETS // self.design.plan.traces[self.cell.factors["trace"]].packets)
        in_time = time.monotonic() - warm.began + traffic["deadline_s"] < self.lifetime_s
        return in_time and _left_sound(self.search.probes[-1]) and warm.copies + traffic["copies"] <= most

    def _traffic(self, pps: int, seconds: float) -> ReplayTraffic:
        factors, each = self.cell.factors, REPLAY_SHARE * (self.search.ceiling_pps or 0) / self.most_load
        load = min(max(factors["load"], ceil(pps / each)), self.most_load)
        return self._replays(load=load, pps=round(pps / (load * factors["nics"]), 3), duration=seconds)

    def _flood(self) -> ReplayTraffic:
        """Every core sends the trace as fast as it can. No engine listens, so the flows may repeat."""
        traffic = self._replays(load=self.most_load, flows="shared", pps=BEYOND_REACH_PPS, duration=CEILING_S)
        replays: list[Replay] = [{**replay, "pace": "top", "args": ["--topspeed"]} for replay in traffic["replays"]]
        return {**traffic, "replays": replays}

    def _replays(self, **chosen: object) -> ReplayTraffic:
        return {
            **TCPREPLAY.at_any_rate(self.design.plan, self.cell.factors | chosen, self.design.hosts),
            "spread": True,
        }


def _described(request: Request, step: NextProbe, traffic: ReplayTraffic, seconds: float, earlier: int) -> Request:
    probe = Probe(kind=step.kind, pps=step.pps, seconds=seconds, replays=len(traffic["replays"]), earlier=earlier)
    return replace(request, traffic=traffic, probe=probe)


def _left_sound(probe: Trial) -> bool:
    """Whether the engine can serve another probe: its counters were read, and its memory is not full."""
    return probe.measures.get("decoded") is not None and not probe.measures.get("memcap_hits")


def _from_copy(traffic: ReplayTraffic, first: int) -> ReplayTraffic:
    """The same replays, moved on to later copies of the trace."""
    replays: list[Replay] = [{**replay, "first_copy": first + replay["first_copy"]} for replay in traffic["replays"]]
    return {**traffic, "replays": replays}
