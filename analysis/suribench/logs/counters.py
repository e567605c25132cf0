"""Suricata's counters for the last run in an eve.json or stats.log."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..record import Series, Thread
from .eve import read_eve
from .files import plain_name
from .records import MEMCAP_COUNTERS, TOTAL, Table
from .statslog import read_stats_log

BYPASS_COUNTERS = ("flow_bypassed.local_pkts", "flow_bypassed.local_capture_pkts")
# Only autofp has these. All but the first are from 3.0.
CAPTURE_THREADS = ("RX", "Rx", "ReceivePcapFile")
# Threads publish their counters this often.
PUBLISHING_S = 3
REASSEMBLY_COUNTERS = ("tcp.insert_data_normal_fail", "tcp.segment_memcap_drop")


@dataclass
class Counters:
    """`totals` is empty where the log holds no stats record."""

    totals: dict[str, int] = field(default_factory=dict)
    threads: list[Thread] = field(default_factory=list)
    # (captured, decoded, dropped) by seconds of uptime.
    progress: dict[int, tuple[int, ...]] = field(default_factory=dict)
    runs: int = 0
    cut_off: bool = False

    @property
    def memcaps(self) -> dict[str, int]:
        hits = {name: self.totals[name] for name in MEMCAP_COUNTERS if self.totals.get(name)}
        # Both count the same refusals, but 7.0.10 can leave flow.memcap at 0 and count only flow.get_used_failed.
        if "flow.memcap" in hits:
            hits.pop("flow.get_used_failed", None)
        # Some releases count one refusal in both.
        if all(name in hits for name in REASSEMBLY_COUNTERS):
            del hits[min(REASSEMBLY_COUNTERS, key=hits.__getitem__)]
        return hits

    def measures(self) -> dict[str, float | None]:
        count = self.totals.get
        decoded = count("decoder.pkts", 0)
        # stats.log omits zeros. Packets decoded but never captured came from a file, which has no capture ring.
        live = "capture.kernel_packets" in self.totals or not decoded
        return {
            "captured": count("capture.kernel_packets", 0) if live else None,
            "decoded": decoded,
            "decoded_bytes": count("decoder.bytes", 0),
            "dropped": count("capture.kernel_drops", 0) if live else None,
            "alerts": count("detect.alert", 0),
            "alerts_discarded": count("detect.alert_queue_overflow"),
            "engine_bypassed": sum(count(name, 0) for name in BYPASS_COUNTERS),
            "memcap_hits": sum(self.memcaps.values()),
            # Releases with flow.wrk.* also have this counter, so there its absence means 0.
            "wrong_thread": count("tcp.pkt_on_wrong_thread", 0 if self._has("flow.wrk.") else None),
        }

    @property
    def parsed(self) -> dict[str, int] | None:
        found = Counter[str]()
        for name, count in self.totals.items():
            kind, __, protocol = name.rpartition(".")
            if kind in ("app_layer.flow", "app_layer.tx") and not protocol.startswith("failed"):
                found |= Counter({protocol: count})
        return dict(sorted(found.items())) if self._has("app_layer.") else None

    def may_end_early(self, traffic_s: float) -> bool:
        """Whether the log may have been cut between two records, before so many seconds of traffic were over."""
        uptimes = list(self.progress)
        if len(uptimes) < 3:
            return False
        too_short = uptimes[-1] - self._last_idle_uptime() + PUBLISHING_S + 1 < traffic_s
        # A stop writes a record out of turn. That shows only at a longer interval, such as the default of 8 s.
        in_turn = uptimes[-1] - uptimes[-2] == uptimes[-2] - uptimes[-3] > PUBLISHING_S
        return too_short or (in_turn and self.progress[uptimes[-2]] != self.progress[uptimes[-1]])

    def since(self, earlier: Counters) -> Counters:
        """What an engine that runs on has counted since an earlier record."""
        if earlier.cut_off:
            return Counters(cut_off=True)
        totals = {name: count - earlier.totals.get(name, 0) for name, count in self.totals.items()}
        # The kernel's counters may lag, and then tell nothing.
        if totals.get("capture.kernel_packets") != totals.get("decoder.pkts", 0) + totals.get(
            "capture.kernel_drops", 0
        ):
            totals.pop("capture.kernel_packets", None)
        before = {thread.name: thread for thread in earlier.threads}
        threads = [_since(thread, before.get(thread.name, Thread(thread.name))) for thread in self.threads]
        return Counters(totals, threads, cut_off=self.cut_off)

    def series(self, traffic_began_uptime: float | None = None) -> dict[str, Series]:
        """Cumulative packets from the start of traffic, which by default is the last record without any."""
        began = self._last_idle_uptime() if traffic_began_uptime is None else traffic_began_uptime
        points = {uptime: values for uptime, values in self.progress.items() if uptime > began}
        if not points:
            return {}
        seconds = [0, *(round(uptime - began, 3) for uptime in points)]
        known = self.measures()
        return {
            name: Series(seconds, [0, *values])
            for name, values in zip(("captured", "decoded", "dropped"), zip(*points.values(), strict=True), strict=True)
            if known[name] is not None
        }

    def _last_idle_uptime(self) -> int:
        return max((uptime for uptime, values in self.progress.items() if not any(values)), default=0)

    def _has(self, prefix: str) -> bool:
        return any(name.startswith(prefix) for name in self.totals)


def read_counters(path: Path | str) -> Counters:
    """Read an eve.json (any *.json) or a stats.log, plain or compressed. Of several appended runs, the last counts."""
    path = Path(path)
    read = read_eve if plain_name(path.name).endswith(".json") else read_stats_log
    counters, last = Counters(), None
    for record in read(path):
        counters.cut_off = record is None
        if record is None:
            continue
        if last is None or record.uptime < last.uptime or record.progress < last.progress:
            counters.runs += 1
            counters.progress = {}
        counters.progress[record.uptime] = record.progress
        last = record
    if last:
        table = last.table()
        counters.totals = table.pop(TOTAL, {}) or dict(sum(map(Counter, table.values()), Counter()))
        counters.threads = _packet_threads(table)
    return counters


def _since(thread: Thread, earlier: Thread) -> Thread:
    counts: dict[str, Any] = {name: count for name, count in vars(thread).items() if isinstance(count, int)}
    return replace(thread, **{name: count - (getattr(earlier, name) or 0) for name, count in counts.items()})


def _packet_threads(table: Table) -> list[Thread]:
    autofp = any(name.startswith(CAPTURE_THREADS) for name in table)
    threads = []
    for name, counters in table.items():
        if not (name.startswith(("W#", "Detect")) or any(key.startswith(("decoder.", "capture.")) for key in counters)):
            continue
        captures = not autofp or name.startswith(CAPTURE_THREADS)
        threads.append(
            Thread(
                name,
                packets=counters.get("decoder.pkts", 0) if captures else None,
                sessions=None if autofp and captures else counters.get("tcp.sessions", 0),
                dropped=counters.get("capture.kernel_drops", 0) if "capture.kernel_packets" in counters else None,
            )
        )
    return threads
