"""What the hosts are to do in one probe."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from math import ceil

from .....analysis.suribench.record import Trial
from .....analysis.suribench.search.measured import lacked_memory
from .....analysis.suribench.search.probes import CEILING, FULL, Search
from ....module_utils.order import Probe, Replay, ReplayTraffic, Warm
from ....module_utils.suricata import command_socket
from ...design.design import Design, FittedCell
from ...generators.tcpreplay import TCPREPLAY
from ...suricata.config.base import parse_config
from ...suricata.releases import must_stop_to_count, release_of
from ..base import Request
from .choosing import NextProbe

MOST_REPLAYS = 64
# From this release on, the command socket is always built in.
FIRST_WITH_SOCKET = (6,)
# A replay is given no more than this share of what it managed at the ceiling, while there are cores for more.
REPLAY_SHARE = 0.6
# A rate above what any one tcpreplay can send.
BEYOND_REACH_PPS, CEILING_S = 20_000_000, 1
# So many rules take longer to load than the ceiling takes to measure.
MANY_RULES = 5000
# The first pilot's rate. Where the rings could hold more than a slow engine drains in time, it is lower.
PILOT_S, FIRST_PPS, MOST_BACKLOG = 1, 200_000, 100_000
# A warm engine's flows linger, so it is replaced after this many packets.
WARM_PACKETS = 20_000_000
# A warm engine that its controller has left ends after this time and these many full probes.
WARM_S, WARM_PROBES = 300, 4


@dataclass
class WarmEngine:
    """What the running engine has been sent so far."""

    began: float = field(default_factory=time.monotonic)
    probes: int = 0
    copies: int = 0


class Prober:
    def __init__(self, design: Design, cell: FittedCell, search: Search, sender_cores: int) -> None:
        self.design, self.cell, self.search = design, cell, search
        factors = cell.factors
        self.capacity = design.plan.shift(factors).capacity
        self.most_load = max(factors["load"], min(sender_cores, MOST_REPLAYS, self.capacity) // factors["nics"])
        self.lifetime_s = WARM_S + WARM_PROBES * search.settings.probe_s

    @property
    def first_pps(self) -> int:
        engine = self.cell.engine
        config = parse_config(self.design.configs[engine["config"]], "The cell's configuration")
        frames = int(config["af-packet"][0].get("ring-size") or 2 * int(config.get("max-pending-packets") or 1024))
        holds = frames * engine["capture_threads"] * len(engine["interfaces"])
        return MOST_BACKLOG // PILOT_S if holds > MOST_BACKLOG else FIRST_PPS

    def requests(
        self, step: NextProbe, running: WarmEngine | None, first: Request
    ) -> tuple[list[Request], WarmEngine | None]:
        """The probe, after the start of an engine if it needs one; and the engine that it leaves running."""
        if step.kind == CEILING:
            return self._ceiling(replace(_described(first, step, self._flood(), CEILING_S, 0), steps="ceiling"))
        seconds = self.search.settings.probe_s if step.kind == FULL else PILOT_S
        traffic = self._traffic(step.pps, seconds)
        if must_stop_to_count(self.cell.engine):
            return [_described(first, step, traffic, seconds, 0)], None
        is_new = running is None or not self._serves(running, traffic)
        running = WarmEngine() if is_new or running is None else running
        has_socket = release_of(self.cell.engine["version"]) >= FIRST_WITH_SOCKET
        probe = replace(
            _described(first, step, _from_copy(traffic, running.copies), seconds, running.probes),
            steps="probe",
            warm=Warm(
                starts_beside=False,
                raises_memcaps=has_socket and running.probes > 0,
                keeps_events=seconds >= self.search.settings.probe_s,
            ),
        )
        after = WarmEngine(running.began, running.probes + 1, running.copies + traffic["copies"])
        return [self._start(probe), probe] if is_new else [probe], after

    def _ceiling(self, ceiling: Request) -> tuple[list[Request], WarmEngine | None]:
        engine = self.cell.engine
        # A macvtap would slow the sender while nothing reads it.
        loads_long = engine["rules_loaded"] >= MANY_RULES and not engine["macvtaps"] and not must_stop_to_count(engine)
        if not loads_long or (self.search.probes and self.search.probes[-1].receiver == self.design.hosts.receiver):
            return [ceiling], None
        beside = replace(ceiling, warm=Warm(starts_beside=True, raises_memcaps=False, keeps_events=False))
        # A quick engine may see the end of the flood, which is all of the first copy.
        return [self._start(beside), beside], WarmEngine(copies=1)

    def _start(self, probe: Request) -> Request:
        engine, traffic = self.cell.engine, probe.traffic or self.cell.traffic
        return replace(
            probe,
            steps="warm_up",
            commits=False,
            engine={**engine, "overrides": engine["overrides"] | command_socket.SETTINGS},
            traffic={**traffic, "seconds": self.lifetime_s, "deadline_s": self.lifetime_s},
        )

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
    # A full flow table puts Suricata into its emergency mode.
    is_full = lacked_memory(probe) or any(name.startswith("flow.") for name in probe.memcaps)
    return probe.probe["kind"] == CEILING or (probe.measures.get("decoded") is not None and not is_full)


def _from_copy(traffic: ReplayTraffic, first: int) -> ReplayTraffic:
    """The same replays, moved on to later copies of the trace."""
    replays: list[Replay] = [{**replay, "first_copy": first + replay["first_copy"]} for replay in traffic["replays"]]
    return {**traffic, "replays": replays}
