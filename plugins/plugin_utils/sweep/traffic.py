"""What each generator is to do in one cell."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ...module_utils.frames import ETHERNET_HEADER_BYTES
from ..cables import Cable
from ..errors import InputError
from .hosts import Hosts, Json
from .plan import READING_PPS, Plan

# For a deadline: far more than a generator that is on time needs.
SLOWNESS, GRACE_S, SLOWEST_PRELOAD_BYTES_PER_S, SLOWEST_READING_PPS = 1.5, 15, 20e6, 100
USABLE_MEMORY = 0.8
# The copies, on each cable, of the frame that starts several senders.
START_SIGNALS = 3
FEWEST_OFFLINE_PACKETS = 4000


def order_traffic(plan: Plan, factors: Mapping[str, Any], hosts: Hosts) -> Json:
    """The order for module replay. `copies` and `capture` in it are files that must be made first."""
    generator, cables = factors["generator"], hosts.cables(factors["nics"])
    interfaces = [cable.source for cable in cables if cable.sender == hosts.sender]
    if generator.startswith("iperf") and len(interfaces) < factors["nics"]:
        raise InputError(f"{generator} runs from one sender, and {hosts.sender} has too few cables. Lower nics.")
    return {"generator": generator, "interfaces": interfaces, **ORDERS[generator](plan, factors, hosts)}


def _tcpreplay(plan: Plan, factors: Mapping[str, Any], hosts: Hosts) -> Json:
    trace, order = plan.traces[factors["trace"]], _replays(plan, factors)
    if narrow := _narrow_link(factors, hosts, trace.mtu_needed):
        raise InputError(
            f"The trace {factors['trace']} has frames of up to {trace.largest_frame:,} bytes, as a capture made "
            f"with offloads on has. They need {narrow}, or capture again with offloads off."
        )
    shares = _split(order["replays"], hosts.cables(factors["nics"]), factors["nics"])
    for sender, share in shares.items():
        memory_mib = hosts.facts[sender]["memory_mib"]
        preload_bytes = order["preload_bytes"] * len(share["replays"]) // len(order["replays"])
        if preload_bytes > USABLE_MEMORY * (memory_mib << 20):
            raise InputError(
                f"load {factors['load']} of {factors['trace']} preloads {preload_bytes >> 20:,} MiB, and "
                f"{sender} has {memory_mib:,} MiB. Lower the load, or use a shorter capture."
            )
    order["deadline_s"] = SLOWNESS * order["seconds"] + GRACE_S + order["preload_bytes"] / SLOWEST_PRELOAD_BYTES_PER_S
    if len(shares) > 1:
        common, first = {"generator": "tcpreplay", **{key: order[key] for key in ("seconds", "deadline_s")}}, 1
        order.update(shares=[], signals=START_SIGNALS)
        for number, (sender, share) in enumerate(shares.items(), 1):
            suffix = str(number) if number > 1 else ""
            order["shares"].append({**common, **share, "sender": sender, "suffix": suffix, "first_number": first})
            first += len(share["replays"])
    return order


def _split(replays: list[Json], cables: list[Cable], nics: int) -> dict[str, Json]:
    """Each sender's replays and interfaces. Replays take the receiver's interfaces in turn, and each one's cables."""
    targets = list(dict.fromkeys(cable.target for cable in cables))
    shares: dict[str, Json] = {}
    for number, replay in enumerate(replays):
        leading = [cable for cable in cables if cable.target == targets[number % nics]]
        cable = leading[number // nics % len(leading)]
        share = shares.setdefault(cable.sender, {"replays": [], "interfaces": []})
        share["replays"].append(replay)
        share["interfaces"] = list(dict.fromkeys([*share["interfaces"], cable.source]))
    return shares


def _iperf(plan: Plan, factors: Mapping[str, Any], hosts: Hosts) -> Json:
    size = factors["packet_size"]
    if narrow := _narrow_link(factors, hosts, size - ETHERNET_HEADER_BYTES):
        raise InputError(f"packet_size: {size} needs {narrow}, or choose a smaller size.")
    pps = factors["pps"] or factors["mbps"] * 1e6 / 8 / size
    return {
        "clients_per_nic": factors["load"],
        "streams": factors["streams"],
        "packet_size": size,
        "client_pps": pps,
        "wanted_pps": pps * factors["load"] * factors["nics"],
        "seconds": factors["duration"],
        "deadline_s": SLOWNESS * factors["duration"] + GRACE_S,
        "canaries": None,
        "flows_reused": False,
    }


def _offline(plan: Plan, factors: Mapping[str, Any], hosts: Hosts) -> Json:
    order = _replays(plan, factors)
    if order["packets"] < FEWEST_OFFLINE_PACKETS:
        raise InputError(
            f"Suricata would read {order['packets']:,} packets of {factors['trace']} too fast to be timed. "
            f"Raise loops, so that the offline cells have {FEWEST_OFFLINE_PACKETS:,} or more."
        )
    parts = [{"files": replay["files"], "packets": replay["packets"]} for replay in order["replays"]]
    return {
        **{key: order[key] for key in ("packets", "canaries", "canaries_at_most", "flows_reused")},
        "replays": parts,
        # A guess: the rate and duration of the cell only chose the packets.
        "seconds": order["packets"] / READING_PPS,
        "file": f"offline-{hashlib.sha256(repr(parts).encode()).hexdigest()[:16]}.pcap",
        "capture": {"copies": order["copies"], "parts": parts, "bytes": order["bytes"]},
        "interfaces": [],
        "wanted_pps": None,
        "deadline_s": order["packets"] / SLOWEST_READING_PPS + GRACE_S,
    }


ORDERS = {"tcpreplay": _tcpreplay, "iperf_tcp": _iperf, "iperf_udp": _iperf, "offline": _offline}


def _replays(plan: Plan, factors: Mapping[str, Any]) -> Json:
    order = asdict(plan.replay(factors))
    if factors["rules"] != "builtin":
        order.update(canaries=None, canaries_at_most=None)
    return order


def _narrow_link(factors: Mapping[str, Any], hosts: Hosts, mtu: int) -> str | None:
    for cable in hosts.cables(factors["nics"]):
        for host, name in ((cable.sender, cable.source), (hosts.receiver, cable.target)):
            if (found := hosts.nic(host, name)["mtu"]) < mtu:
                return f"an MTU of {mtu}, and {name} on {host} has {found}. Set test_nic_mtu: {mtu}"
    return None
