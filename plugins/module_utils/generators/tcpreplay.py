"""Concurrent replays. Each is a pinned tcpreplay, and a process that feeds it the trace through a pipe."""

from __future__ import annotations

import itertools
import os
import signal
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Any, Callable

from ..frames import PCAP_HEADER
from ..order import Replay, ReplayTraffic
from ..settings.transmit import wanted_transmit
from ..trace_stream import TraceStream
from ..trial.folders import TRACES
from ..trial.monitor import Monitor
from ..trial.processes import register, was_paused
from .concurrent import prefer, run_together
from .lending_pipe import LendingPipe

# tcpreplay 4.5.0 to 4.5.2 stop pacing after 5.1 million packets at --pps, and after 2.3 GB at --mbps. So a new
# process takes over before that. It is started a little earlier still.
PART_LIMITS = {"pps": 5_000_000, "mbps": 2_200_000_000}
WARM_UP_SHARE = 0.9
# A feeder's priority is below its tcpreplay's, yet high enough that a spinning tcpreplay cannot starve it.
FEEDER_NICENESS = -10
# A feeder's exit status if its tcpreplay was stopped by a signal for a while.
PAUSED = 75


def send(traffic: ReplayTraffic, logs: Path, monitor: Monitor, cpus: list[int]) -> dict[str, Any]:
    """Run the replays to their end or their deadline, on `cpus` in turn. Return the content of replay.json."""
    places = list(zip(traffic["replays"], itertools.cycle(traffic["interfaces"]), itertools.cycle(cpus)))
    if traffic["spread"]:
        for name in traffic["interfaces"]:
            wanted_transmit(name, [place[2] for place in places if place[1] == name]).apply()
    # Following timestamps, tcpreplay never makes up for oversleeping. The replays inherit this.
    Path("/proc/self/timerslack_ns").write_text("1")
    stream = TraceStream(TRACES, traffic["stream"])
    spare, seconds = set(cpus).difference(place[2] for place in places), traffic["seconds"]
    jobs = [
        partial(_feed, stream, replay, interface, cpu, spare | {cpu}, seconds, logs / f"tcpreplay-{number}.log")
        for number, (replay, interface, cpu) in enumerate(places, traffic["first_number"])
    ]
    record = run_together(jobs, monitor, traffic)
    for fate in record["replays"]:
        if fate["status"] == PAUSED:
            fate.update(status=0, paused=True)
    return record


class _Tcpreplay:
    """One tcpreplay process. It starts its clock only when its input arrives."""

    def __init__(self, replay: Replay, interface: str, log: Path) -> None:
        options = [f"--intf1={interface}", f"--timer={replay['timer']}", "--no-flow-stats", *replay["args"]]
        # A read of 4 kB, which is the default, would wake the feeder after every few packets.
        wrappers = ["setpriv", "--pdeathsig=KILL", "stdbuf", "--input=32K", "--output=L"]
        self.log, self.paused, self._pipe = log.open("ab", buffering=0), False, LendingPipe()
        command = [*wrappers, "tcpreplay", *options, "-"]
        self.process = subprocess.Popen(command, stdin=self._pipe.source, stdout=subprocess.PIPE, stderr=self.log)
        os.close(self._pipe.source)
        register("sender", "replay", self.process.pid)

    def begin(self, cpu: int, content: memoryview) -> None:
        """The file's header starts the clock, so it goes with the first packets."""
        prefer(self.process.pid, {cpu}, -20)
        self.write(memoryview(bytearray(PCAP_HEADER) + content))

    def write(self, content: memoryview) -> None:
        self._pipe.write(content)
        self.paused |= was_paused(self.process.pid)

    def await_last_packet(self) -> None:
        """Wait for tcpreplay's summary, which comes at once. Its exit takes the kernel some milliseconds more."""
        self._pipe.close()
        for line in self.process.stdout or ():
            self.paused |= was_paused(self.process.pid)
            self.log.write(line)
            if line.startswith(b"Actual:"):
                return

    def finish(self) -> int:
        self.await_last_packet()
        self.log.writelines(self.process.stdout or ())
        return self.process.wait() or PAUSED * self.paused

    def discard(self) -> None:
        self.process.kill()
        Path(self.log.name).unlink()


def _feed(
    stream: TraceStream,
    replay: Replay,
    interface: str,
    cpu: int,
    own_cpus: set[int],
    seconds: float,
    log: Path,
    await_start: Callable[[], None],
) -> int:
    """Return the exit status. The logs of later parts are named as in tcpreplay-1.part2.log."""
    prefer(0, own_cpus, FEEDER_NICENESS)
    logs = itertools.chain([log], (log.with_suffix(f".part{number}.log") for number in itertools.count(2)))
    chunks, limit = stream.chunks(replay), PART_LIMITS.get(replay["pace"], float("inf"))
    current, first, used = _Tcpreplay(replay, interface, next(logs)), next(chunks), 0
    previous = following = None
    await_start()
    # At top speed and on a pipe, tcpreplay runs on past its own --duration.
    until = time.monotonic() + (seconds if replay["pace"] == "top" else float("inf"))
    try:
        for content, packets in itertools.chain([first], chunks):
            if used and time.monotonic() > until:
                break
            amount = packets if replay["pace"] == "pps" else len(content)
            if used + amount > WARM_UP_SHARE * limit and not following:
                if previous and previous.finish():
                    break
                following = _Tcpreplay(replay, interface, next(logs))
            if used + amount > limit and following:
                current.await_last_packet()
                previous, current, following, used = current, following, None, 0
            if used:
                current.write(content)
            else:
                current.begin(cpu, content)
            used += amount
    except (BrokenPipeError, ProcessLookupError):
        pass  # tcpreplay has died.
    except KeyboardInterrupt:
        current.process.send_signal(signal.SIGINT)
    if following:
        following.discard()
    return current.finish() or (previous.finish() if previous else 0)
