"""What the receiver's NIC and kernel counted during a trial."""

from __future__ import annotations

from ....analysis.suribench.record import Trial

ARRIVED, TRANSMITTED = "rx_packets", "tx_packets"
SOFTNET = "softnet/dropped"
# These frames are lost after the NIC has counted them as received.
AFTER_ARRIVAL = ("/rx_dropped", "rx_nohandler", SOFTNET, "xdp/redirect", "queue_full")
GUEST = "guest/"


def add_upstream(trial: Trial, before: dict[str, int], after: dict[str, int], answers: int = 0) -> None:
    """`answers` are the frames of `sent` that the receiver itself transmitted."""
    # A guest's NIC receives what the receiver's has received already, and books softnet's drops as its own.
    repeated = [name for name in after if name.startswith(GUEST) and name.endswith((ARRIVED, TRANSMITTED, SOFTNET))]
    counted = {name: after[name] - before.get(name, 0) for name in after if name not in repeated}
    arrived, sent_out = (_take(counted, suffix) for suffix in (ARRIVED, TRANSMITTED))
    dropped = [name for name in counted if name.endswith("/rx_dropped") and not name.startswith(GUEST)]
    # XDP's own drops were taken off one interface's count, for all of them.
    if any(counted[name] < 0 for name in dropped):
        counted |= dict.fromkeys(dropped, 0) | {dropped[0]: max(0, sum(counted[name] for name in dropped))}

    # The kernel books a full backlog under the interface's rx_dropped too, while softnet's count covers all interfaces.
    softnet, counted[SOFTNET] = counted.get(SOFTNET, 0), 0
    for name in dropped:
        share = min(softnet - counted[SOFTNET], counted[name])
        counted[name] -= share
        counted[SOFTNET] += share

    sent, seen = (
        trial.measures.get("sent"),
        sum(trial.measures.get(term) or 0 for term in ("decoded", "dropped", "bypassed")),
    )
    if sent is not None:
        never_arrived = sum(
            count for name, count in counted.items() if not (name.endswith(AFTER_ARRIVAL) or name.startswith(GUEST))
        )
        trial.measures["foreign"] = max(0, arrived + never_arrived - (sent - answers)) + sent_out - answers
        # The counters also hold foreign frames, and tagged frames that the kernel discards after capture.
        # No more of ours can be lost than are missing.
        missing = int(max(0, sent - seen))
        for name in sorted(counted, key=counted.__getitem__, reverse=True):
            counted[name] = min(counted[name], missing)
            missing -= counted[name]
    trial.upstream_losses = {name: count for name, count in counted.items() if count}
    trial.measures["lost_upstream"] = sum(counted.values())


def transmitted(before: dict[str, int], after: dict[str, int]) -> int:
    own = [name for name in after if name.endswith(TRANSMITTED) and not name.startswith(GUEST)]
    return sum(after[name] - before[name] for name in own)


def _take(counted: dict[str, int], suffix: str) -> int:
    return sum(counted.pop(name) for name in list(counted) if name.endswith(suffix))
