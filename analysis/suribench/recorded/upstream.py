"""What the receiver's NIC and kernel counted during a trial."""

from __future__ import annotations

from ..record import Trial

ARRIVED, TRANSMITTED = "rx_packets", "tx_packets"
SOFTNET = "softnet/dropped"
# These frames are lost after the NIC has counted them as received.
AFTER_ARRIVAL = ("rx_dropped", "rx_nohandler", SOFTNET, "xdp/redirect")


def add_upstream(trial: Trial, before: dict[str, int], after: dict[str, int]) -> None:
    counted = {name: after[name] - before.get(name, 0) for name in after}
    arrived, transmitted = (_take(counted, suffix) for suffix in (ARRIVED, TRANSMITTED))

    # The kernel books a full backlog under the interface's rx_dropped too, while softnet's count covers all interfaces.
    softnet, counted[SOFTNET] = counted.get(SOFTNET, 0), 0
    for name in [name for name in counted if name.endswith("/rx_dropped")]:
        share = min(softnet - counted[SOFTNET], counted[name])
        counted[name] -= share
        counted[SOFTNET] += share

    sent, seen = (
        trial.measures.get("sent"),
        sum(trial.measures.get(term) or 0 for term in ("decoded", "dropped", "bypassed")),
    )
    if sent is not None:
        never_arrived = sum(count for name, count in counted.items() if not name.endswith(AFTER_ARRIVAL))
        trial.measures["foreign"] = max(0, arrived + never_arrived - sent) + transmitted
        # The counters also hold foreign frames, and tagged frames that the kernel discards after capture.
        # No more of ours can be lost than are missing.
        missing = int(max(0, sent - seen))
        for name in sorted(counted, key=counted.__getitem__, reverse=True):
            counted[name] = min(counted[name], missing)
            missing -= counted[name]
    trial.upstream_losses = {name: count for name, count in counted.items() if count}
    trial.measures["lost_upstream"] = sum(counted.values())


def _take(counted: dict[str, int], suffix: str) -> int:
    return sum(counted.pop(name) for name in list(counted) if name.endswith(suffix))
