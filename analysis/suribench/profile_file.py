"""What the writer and the readers of a trial's profile.json share."""

from collections import Counter
from typing import Any

FILE = "profile.json"
PERF_ITSELF = ("perf", "")
PACKET_THREADS = ("W#", "RX#", "AFPacket", "RxAFP", "Detect", "ReceivePcapFile", "PcapFile")


def packet_calls(profile: dict[str, Any]) -> Counter[str]:
    """Count the packet threads' system calls only: other threads' calls depend on time, not on packets."""
    counts: Counter[str] = Counter()
    for call in profile["calls"]:
        if call["thread"].startswith(PACKET_THREADS):
            counts[call["call"]] += call["count"]
    return counts
