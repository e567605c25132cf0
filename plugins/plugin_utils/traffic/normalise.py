"""Turn captured packets into a trace that tcpreplay sends, and Suricata inspects, in full."""

import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...module_utils import frames
from ..errors import InputError
from ..input_cache import file_digest
from . import layers
from .capture import Record
from .ports import ClientPorts

# The trace's address pairs, in the order of their numbers, each with its Ports.
PAIRS_FILE = "pairs"

ETHERNET = 1
# Link types without an Ethernet header: their name, their header's size, and where it holds an EtherType.
_OTHER_LINKS = {
    **dict.fromkeys((12, 14, 101, 228, 229), ("raw IP", 0, None)),
    **dict.fromkeys((0, 108), ("BSD loopback", 4, None)),
    113: ("Linux cooked", 16, 14),
    276: ("Linux cooked", 20, 0),
}
_LARGEST_MTU = 65535
# Pause frames and LLDP. Some NICs refuse to send them, which would count as loss.
_LINK_CONTROL = (b"\x88\x08", b"\x88\xcc")
# A smaller step back in time is the jitter between a NIC's queues; a larger one begins another recording.
_JITTER_MICROSECONDS = 1_000_000

_NOTES = {
    "cut": "The file is cut short; its {packets:,} whole packets are used.",
    "runt": "Frames too short to hold an Ethernet header were left out: {count:,}.",
    "control": "Pause and LLDP frames were left out, since some NICs do not send them: {count:,}.",
    "backwards": "Timestamps that went backwards were moved up, keeping the order of the file: {count:,}.",
    "checksum": "Packets with wrong checksums, as offloads leave them, were mended: {count:,}.",
    "cleared": "The UDP checksums of tunnels over IPv6 were cleared, which a rule on udpv6-csum alerts on: {count:,}.",
    "oversized": "Frames that need an MTU above 1,500, as a capture with offloads on has them: {count:,}.",
    **{name: f"Packets converted from {name} to Ethernet: {{count:,}}." for name, *__ in _OTHER_LINKS.values()},
}


def write_trace(records: Iterable[Record], folder: Path, name: str) -> dict[str, Any]:
    """Write the trace, named by its content, and its index into `folder`. Return the facts about it."""
    seen: Counter[str] = Counter()
    pairs: dict[bytes, int] = {}
    ports = ClientPorts()
    packets = size = largest = mtu_needed = longest_gap = now = 0
    path = folder / "trace"
    with (
        path.open("wb", 1 << 20) as trace,
        (folder / "index").open("wb") as index,
        (folder / "sites").open("wb") as sites,
    ):
        trace.write(frames.PCAP_HEADER)
        for gap, frame, snapped in _ethernet_frames(records, name, seen):
            found, length = layers.find_packets(frame), len(frame)
            # Some taps count the frame check sequence as missing, which costs the packet nothing.
            if snapped and found and found[0].end > length:
                raise InputError(
                    f"The trace {name} was captured with a snap length: packet {packets + 1:,} is cut to {snapped} "
                    "bytes, so Suricata would discard it uninspected. Capture again with `tcpdump -s 0`."
                )
            mtu = length - 14
            if mtu > 1500:
                # Linux allows one 802.1Q tag on top of the MTU.
                mtu -= 4 * (frame[12] << 8 | frame[13] == frames.DOT1Q)
                seen["oversized"] += mtu > 1500
                if mtu > _LARGEST_MTU:
                    raise InputError(
                        f"Packet {packets + 1:,} of the trace {name} has {length:,} bytes, which no link carries. "
                        "Capture again with offloads off (`ethtool -K INTERFACE gro off lro off tso off gso off`)."
                    )
            if found:
                seen["checksum"] += mend_checksums(frame, found[-1])
                seen["cleared"] += any(tunnel.checksum and tunnel.address_size == 16 for tunnel in found[:-1])
                start = size + frames.PCAP_RECORD.size * (packets + 1)
                for packet in _movable(frame, found):
                    pair, checksum = packet.pair(frame), packet.checksum and packet.checksum - packet.addresses
                    place = start + packet.addresses, pairs.setdefault(pair, len(pairs)), checksum
                    port = ports.find(frame, packet, pair) if packet is found[-1] else (0, 0)
                    kind = packet.address_size == 16, packet.protocol == frames.UDP
                    sites.write(frames.SITE.pack(*place, *kind, *port))
            packets, size, now = packets + 1, size + length, now + gap
            if length > largest or mtu > mtu_needed or gap > longest_gap:
                largest, mtu_needed, longest_gap = max(largest, length), max(mtu_needed, mtu), max(longest_gap, gap)
            second = min(frames.FIRST_SECOND + now // 1_000_000, frames.LAST_SECOND)
            trace.write(frames.PCAP_RECORD.pack(second, now % 1_000_000, length, length) + frame)
            index.write(frames.INDEX_ENTRY.pack(now, size))
    if not packets:
        raise InputError(f"The trace {name} holds no whole packet. Capture again, and check the interface and filter.")
    (folder / PAIRS_FILE).write_text("\n".join(" ".join([pair.hex(), *map(str, ports.of(pair))]) for pair in pairs))
    sha256 = file_digest(path)
    return {
        "name": path.rename(folder / f"{sha256[:16]}.pcap").name,
        **{kind: _named_by_content(folder / kind) for kind in ("index", "sites")},
        "sha256": sha256,
        "packets": packets,
        "bytes": size,
        "seconds": now / 1e6,
        "longest_gap": longest_gap / 1e6,
        "largest_frame": largest,
        "mtu_needed": mtu_needed,
        "notes": [note.format(count=seen[kind], packets=packets) for kind, note in _NOTES.items() if seen[kind]],
    }


def _named_by_content(file: Path) -> str:
    return file.rename(file.with_name(f"{file_digest(file)[:16]}.{file.name}")).name


def _movable(frame: bytearray, found: list[layers.Packet]) -> list[layers.Packet]:
    """The headers whose addresses change from copy to copy."""
    *tunnels, innermost = found
    for tunnel in tunnels:
        if tunnel.checksum:  # UDP's checksum is optional, and would be wrong after a change to the tunnelled packet.
            frame[tunnel.checksum : tunnel.checksum + 2] = b"\0\0"
    quoted = layers.quoted_packet(frame, innermost)
    return [*(tunnel._replace(checksum=0) for tunnel in tunnels), innermost, *([quoted] if quoted else [])]


def mend_checksums(frame: bytearray, packet: layers.Packet) -> bool:
    """Set the IPv4, TCP and UDP checksums, and say whether one was wrong. Suricata would skip such a stream."""
    start, addresses, address_size, protocol, payload, end, fragmented, __, checksum = packet
    if not payload <= end <= len(frame):
        return False
    mended = False
    if address_size == 4:
        if not (frame[start + 2] or frame[start + 3]):
            struct.pack_into("!H", frame, start + 2, min(end - start, 0xFFFF))
        if error := layers.word_sum(frame[start:payload]):
            mended = _correct(frame, start + 10, error, 0)
    if checksum and not fragmented and protocol in (frames.TCP, frames.UDP):
        covered = frame[addresses : addresses + 2 * address_size] + frame[payload:end]
        if error := (layers.word_sum(covered) + protocol + end - payload) % 0xFFFF:
            mended = _correct(frame, checksum, error, 0xFFFF if protocol == frames.UDP else 0)
    return mended


def _correct(frame: bytearray, at: int, error: int, zero: int) -> bool:
    struct.pack_into("!H", frame, at, (int.from_bytes(frame[at : at + 2]) - error) % 0xFFFF or zero)
    return True


def _ethernet_frames(records: Iterable[Record], name: str, seen: Counter[str]) -> Iterator[tuple[int, bytearray, int]]:
    """Yield the microseconds since the frame before, the frame, and the snap length if that cut it."""
    latest = None
    try:
        for time, link_type, length, data in records:
            if link_type == ETHERNET:
                frame = bytearray(data)
                frame[:12] = frames.MAC_HEADER
            else:
                frame = bytearray(frames.MAC_HEADER + _typed_payload(link_type, data, name, seen))
            # The receiver's kernel discards a VLAN tag with nothing behind it before any capture sees it.
            if len(frame) < 20 and (len(frame) <= 14 or int.from_bytes(frame[12:14]) in frames.VLAN_TAGS):
                seen["runt"] += 1
                continue
            if frame[12:14] in _LINK_CONTROL:
                seen["control"] += 1
                continue
            gap = 0 if time is None or latest is None else time - latest
            if time is not None and not -_JITTER_MICROSECONDS < gap < 0:
                latest = time
            if gap < 0:
                seen["backwards"] += 1
                gap = 0
            yield gap, frame, len(data) if len(data) < length else 0
    except EOFError:
        seen["cut"] += 1


def _typed_payload(link_type: int, data: bytes, name: str, seen: Counter[str]) -> bytes:
    """Return what follows the addresses in an Ethernet frame: the EtherType and the packet."""
    if link_type not in _OTHER_LINKS:
        raise InputError(
            f"The trace {name} has link type {link_type}, which cannot be sent over Ethernet. "
            "Give a capture of Ethernet, Linux cooked (`tcpdump -i any`) or raw IP packets."
        )
    link, size, type_at = _OTHER_LINKS[link_type]
    if len(data) <= size:
        return b""
    seen[link] += 1
    if type_at is None:
        return frames.IP_VERSIONS.get(data[size] >> 4, frames.IPV4).to_bytes(2) + data[size:]
    return data[type_at : type_at + 2] + data[size:]
