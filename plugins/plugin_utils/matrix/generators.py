"""What each generator makes of a cell's factors: its defaults go in, and values that mean nothing to it go out."""

from __future__ import annotations

from collections.abc import Callable

from ..errors import InputError
from .values import Factors

IPERF_DEFAULTS = {"packet_size": 1514, "streams": 1, "duration": 10}
IPERF_MBPS = 100
# Ethernet's least, and the least segment that iperf takes.
SMALLEST_FRAME = {"iperf_udp": 60, "iperf_tcp": 142}


def _tcpreplay(cell: Factors) -> None:
    cell.update(packet_size=None, streams=None)
    if not (cell["pps"] or cell["mbps"]):
        cell["multiplier"] = cell["multiplier"] or 1
    if not cell["duration"]:
        cell["loops"] = cell["loops"] or 1


def _iperf(cell: Factors) -> None:
    generator = cell["generator"]
    for factor, remedy in (("multiplier", "mbps or pps"), ("loops", "duration")):
        if cell[factor]:
            raise InputError(f"{generator} has no trace to take {factor} from. Give its cells {remedy} instead.")
    cell.update({name: cell[name] or default for name, default in IPERF_DEFAULTS.items()}, trace=None, flows=None)
    if not cell["pps"]:
        cell["mbps"] = cell["mbps"] or IPERF_MBPS
    if cell["duration"] != int(cell["duration"]):
        raise InputError(f"{generator} runs for whole seconds, not {cell['duration']}. Round the duration.")
    if cell["packet_size"] < SMALLEST_FRAME[generator]:
        raise InputError(f"{generator} needs a packet_size of {SMALLEST_FRAME[generator]} bytes or more.")
    if cell["setup"] in ("docker_macvtap", "vm"):
        raise InputError(
            f"{generator} cannot answer through the passthrough macvtap of setup {cell['setup']}. Exclude that cell."
        )


def _offline(cell: Factors) -> None:
    """It reads the packets that tcpreplay would send, so a rate matters only beside a duration."""
    _tcpreplay(cell)
    cell.update(nics=1, capture_threads=1)
    if not cell["duration"]:
        cell.update(multiplier=None, pps=None, mbps=None)
    # One thread reads a file, and `single` is `workers` with one thread.
    if cell["runmode"] == "workers":
        cell["runmode"] = "single"
    if cell["setup"] == "docker_macvtap":
        cell["setup"] = "docker"


GENERATORS: dict[str, Callable[[Factors], None]] = {
    "tcpreplay": _tcpreplay,
    "iperf_tcp": _iperf,
    "iperf_udp": _iperf,
    "offline": _offline,
}
