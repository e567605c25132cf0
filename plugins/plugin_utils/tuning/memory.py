"""Scale a tuning's memory settings, which are written for the SEPTun guide's large machine, to a host."""

from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.text.formatters import human_to_bytes

from ...module_utils.frames import ETHERNET_HEADER_BYTES
from ..errors import InputError

_MIB = 1 << 20
# What the kernel leaves of 128 GB, and the number of workers in the SEPTun guide.
_REFERENCE_MIB = 120 * 1024
_REFERENCE_THREADS = 14
_RING = "af-packet.ring-size"
# The guide's rings take a tenth of its smaller machine.
_RING_SHARE = 0.1
_RING_BYTES_BESIDE_FRAME = 780
# Suricata's own values: a tuned engine never gets less than an untuned one.
_FLOORS = {
    _RING: 2048,
    "stream.memcap": 64 * _MIB,
    "stream.reassembly.memcap": 256 * _MIB,
    "stream.prealloc-sessions": 2048,
    "stream.reassembly.segment-prealloc": 2048,
}


def scale_config(config: Mapping[str, Any], memory_mib: int, threads: int, mtu: int) -> dict[str, Any]:
    """A size such as 14gb is the whole engine's; a plain number is each thread's. Nothing is scaled up."""
    share = min(1, memory_mib / _REFERENCE_MIB)
    scaled: dict[str, Any] = {}
    for key, value in config.items():
        try:
            amount = human_to_bytes(str(value).upper())
        except ValueError as error:
            raise InputError(
                f"its scaled_config gives {key} as {value}. Write a count, or a size such as 4gb."
            ) from error
        floor = min(amount, _FLOORS.get(key, 1))
        if key == _RING:
            slot = _RING_BYTES_BESIDE_FRAME + ETHERNET_HEADER_BYTES + mtu
            scaled[key] = max(floor, min(amount, int(memory_mib * _MIB * _RING_SHARE / threads / slot)))
        elif str(value).isdigit():
            scaled[key] = max(floor, int(amount * share * min(1, _REFERENCE_THREADS / threads)))
        else:
            scaled[key] = f"{max(1, int(max(floor, amount * share) / _MIB))}mb"
    return scaled
