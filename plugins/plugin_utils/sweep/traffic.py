"""What each generator is to do in one cell."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...module_utils.frames import ETHERNET_HEADER_BYTES, PCAP_RECORD
from ..cables import Cable
from ..config.compose import own_filter
from ..errors import InputError
from .hosts import Hosts, Json
from .plan import READING_PPS, Plan

# For a deadline: far more than a generator that is on time needs.
SLOWNESS, GRACE_S, SLOWEST_DISK_BYTES_PER_S, SLOWEST_READING_PPS = 1.5, 15, 20e6, 100
USABLE_MEMORY, TABLE_BYTES_PER_PACKET = 0.8, 110
# The copies, on each cable, of the frame that starts several senders.
START_SIGNALS = 3
FEWEST_OFFLINE_PACKETS = 4000
# A frame takes this much more of a link: its preamble, its check sequence and the gap behind it.
WIRE_BYTES = 24
# These report a speed, and keep to none.
VIRTUAL_DRIVERS = ("veth", "virtio_net", "tun")


def order_traffic(plan: Plan, factors: Mapping[str, Any], hosts: Hosts) -> Json:
    """The order for module replay. A `capture` in it is a file that must be made first."""
    generator, cables = factors["generator"], hosts.cables(factors["nics"])
    interfaces = [cable.source for cable in cables if cable.sender == hosts.sender]
    if generator.startswith("iperf") and len(interfaces) < factors["nics"]:
        raise InputError(f"{generator} runs from one sender, and {hosts.sender} has too few cables. Lower nics.")
    return {"generator": generator, "interfaces": interfaces, **ORDERS[generator](plan, factors, hosts)}


def _tcpreplay(plan: Plan, factors: Mapping[str, Any], hosts: Hosts) -> Json:
    trace, order = plan.traces[factors["trace"]], _replays(plan, factors, hosts)
    if narrow := _narrow_link(factors, hosts, trace.mtu_needed):
        raise InputError(
            f"The trace {factors['trace']} has frames of up to {trace.largest_frame:,} bytes, as a capture made "
            f"with offloads on has. They need {narrow}, or capture again with offloads off."
        )
    shares = _split(order["replays"], hosts.cables(factors["nics"]), factors["nics"])
    needed = trace.bytes + TABLE_BYTES_PER_PACKET * trace.packets
    for sender in shares:
        if needed > USABLE_MEMORY * ((memory_mib := hosts.facts[sender]["memory_mib"]) << 20):
            raise InputError(
                f"The trace {factors['trace']} takes {needed >> 20:,} MiB of memory, and {sender} has "
                f"{memory_mib:,} MiB. Use a shorter capture."
            )
    order["deadline_s"] = SLOWNESS * order["seconds"] + GRACE_S + trace.bytes / SLOWEST_DISK_BYTES_PER_S
    if len(shares) > 1:
        common, first = (
            {"generator": "tcpreplay", **{key: order[key] for key in ("seconds", "deadline_s", "stream")}},
            1,
        )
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
    order = _replays(plan, factors, hosts)
    if order["packets"] < FEWEST_OFFLINE_PACKETS:
        raise InputError(
            f"Suricata would read {order['packets']:,} packets of {factors['trace']} too fast to be timed. "
            f"Raise loops, so that the offline cells have {FEWEST_OFFLINE_PACKETS:,} or more."
        )
    parts = [{key: replay[key] for key in ("first_copy", "copy_step", "packets")} for replay in order["replays"]]
    capture = {
        "stream": order["stream"],
        "replays": parts,
        "bytes": order["bytes"] + PCAP_RECORD.size * order["packets"],
    }
    return {
        **{key: order[key] for key in ("packets", "canaries", "canaries_at_most", "flows_reused", "copies")},
        # A guess: the rate and duration of the cell only chose the packets.
        "seconds": order["packets"] / READING_PPS,
        "file": f"offline-{hashlib.sha256(repr(capture).encode()).hexdigest()[:16]}.pcap",
        "capture": capture,
        "interfaces": [],
        "wanted_pps": None,
        "deadline_s": order["packets"] / SLOWEST_READING_PPS + GRACE_S,
    }


ORDERS = {"tcpreplay": _tcpreplay, "iperf_tcp": _iperf, "iperf_udp": _iperf, "offline": _offline}


def _replays(plan: Plan, factors: Mapping[str, Any], hosts: Hosts) -> Json:
    order, trace, shift = asdict(plan.replay(factors)), plan.traces[factors["trace"]], plan.shift(factors)
    shift.require(order["copies"], trace)
    order["stream"] = {"trace": trace.name, "index": trace.index, "sites": trace.sites, "shift": Path(shift.path).name}
    # A filter of the user's own may take canaries out.
    base, interface = plan.bases.get(factors["base_config"]), hosts.nics(hosts.receiver, 1)[0]["name"]
    if factors["rules"] != "builtin" or (base and own_filter(base.tree, interface)):
        order.update(canaries=None, canaries_at_most=None)
    return order


def require_fast_links(traffic: Json, factors: Mapping[str, Any], hosts: Hosts) -> None:
    if not traffic["wanted_pps"]:
        return
    frame_bytes = traffic.get("packet_size") or traffic["bytes"] / traffic["packets"]
    cables = hosts.cables(factors["nics"])
    for cable in cables:
        on_target = traffic["wanted_pps"] / factors["nics"] * (frame_bytes + WIRE_BYTES) * 8e-6
        on_source = on_target / min(factors["load"], sum(other.target == cable.target for other in cables))
        for host, name, mbps in ((cable.sender, cable.source, on_source), (hosts.receiver, cable.target, on_target)):
            nic = hosts.nic(host, name)
            if nic.get("speed") and nic["driver"] not in VIRTUAL_DRIVERS and mbps > nic["speed"]:
                raise InputError(
                    f"A cell needs {mbps:,.0f} Mbit/s on {name} of {host}, whose link has {nic['speed']:,}. Each frame "
                    f"takes {WIRE_BYTES} bytes more on the cable than mbps counts. Lower the cell's rate to "
                    f"{int(100 * nic['speed'] / mbps)}% of what it is, or spread it over more nics."
                )


def _narrow_link(factors: Mapping[str, Any], hosts: Hosts, mtu: int) -> str | None:
    for cable in hosts.cables(factors["nics"]):
        for host, name in ((cable.sender, cable.source), (hosts.receiver, cable.target)):
            if (found := hosts.nic(host, name)["mtu"]) < mtu:
                return f"an MTU of {mtu}, and {name} on {host} has {found}. Set test_nic_mtu: {mtu}"
    return None
