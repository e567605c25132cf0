"""Where the IP headers of a frame lie, behind every encapsulation that Suricata decodes."""

from __future__ import annotations

import struct
from typing import NamedTuple

from ...module_utils.frames import IP_VERSIONS, IPV4, IPV6, TCP, UDP, VLAN_TAGS

Frame = bytes | bytearray

_ETHERNET, _PPP, _PPPOE, _NSH, _FABRIC_PATH = 0x6558, 0x880B, 0x8864, 0x894F, 0x8903
_MPLS, _ERSPAN_2, _ERSPAN_3 = (0x8847, 0x8848), 0x88BE, 0x22EB
# Headers that end with an EtherType, and their size: Ethernet, VLAN, provider backbone, VN-Tag and E-Tag.
_TYPED = {_ETHERNET: 14, **dict.fromkeys(VLAN_TAGS, 4), 0x88E7: 18, 0x8926: 6, 0x893F: 8}
# 0x2F is IPv4 with an uncompressed Van Jacobson header.
_IN_PPP = {0x21: IPV4, 0x2F: IPV4, 0x57: IPV6}
_IN_NSH = {1: IPV4, 2: IPV6, 3: _ETHERNET, 5: _MPLS[0]}
# Hop by hop, routing, destination, mobility, HIP and Shim6.
_IPV6_OPTIONS, _FRAGMENT, _AUTHENTICATION = (0, 43, 60, 135, 139, 140), 44, 51
_IP_IN_IP, _ICMP, _GRE, _VXLAN_PORT = {4: IPV4, 41: IPV6}, 1, 47, 4789
_ICMP_ERRORS = (3, 4, 5, 11, 12)
# Protocols whose checksum covers the IP addresses, and its place in their header.
_CHECKSUM_AT = {TCP: 16, UDP: 6, 33: 6, 58: 2, 136: 6}
_IPV4_FIELDS = struct.Struct("!BxHxxHxB")


class Packet(NamedTuple):
    """Offsets into a frame."""

    start: int
    addresses: int  # the source, followed by the destination
    address_size: int
    protocol: int
    payload: int
    end: int  # by the IP header, so it may lie beyond a damaged frame
    fragmented: bool
    skipped: int  # the bytes of the datagram that earlier fragments hold
    checksum: int  # of the transport protocol; 0 if this frame holds none

    def pair(self, frame: Frame) -> bytes:
        return bytes(frame[self.addresses : self.addresses + 2 * self.address_size])


def find_packets(frame: Frame) -> list[Packet]:
    """The outermost first. Suricata builds a flow from each."""
    packets: list[Packet] = []
    kind, offset = _ETHERNET, 0
    try:
        while kind and (packet := _read_ip(frame, *_skip_link_headers(frame, kind, offset))):
            packets.append(packet)
            kind, offset = (0, 0) if packet.protocol == TCP or packet.skipped else _tunnel_content(frame, packet)
    except (IndexError, struct.error):
        pass  # The frame ends inside a header; what came before it stands.
    return packets


def quoted_packet(frame: Frame, packet: Packet) -> Packet | None:
    """The header that an ICMP error quotes, by which Suricata finds the error's flow."""
    is_whole = packet.protocol == _ICMP and not packet.skipped and packet.payload + 28 <= min(len(frame), packet.end)
    quoted = _read_ip(frame, IPV4, packet.payload + 8) if is_whole and frame[packet.payload] in _ICMP_ERRORS else None
    # Its own checksum makes up for a change of address, so the error's stays right if nothing else changes.
    return quoted and quoted._replace(checksum=0)


def word_sum(data: Frame) -> int:
    """Add 16-bit words as the Internet checksum does."""
    return (int.from_bytes(data, "big") << 8 * (len(data) & 1)) % 0xFFFF


def _word(frame: Frame, offset: int) -> int:
    return frame[offset] << 8 | frame[offset + 1]


def _skip_link_headers(frame: Frame, kind: int, at: int) -> tuple[int, int]:
    while True:
        if kind in _TYPED:
            kind, at = _word(frame, at + _TYPED[kind] - 2), at + _TYPED[kind]
        elif kind == _FABRIC_PATH:
            kind, at = _ETHERNET, at + 2
        elif kind == _PPPOE:
            kind, at = _PPP, at + 6
        elif kind == _PPP:
            # The address and control bytes may be left out, and so may the protocol's first byte.
            at += 2 * (frame[at] == 0xFF)
            size = 1 if frame[at] & 1 else 2
            kind, at = _IN_PPP.get(int.from_bytes(frame[at : at + size]), 0), at + size
        elif kind in _MPLS:
            while not frame[at + 2] & 1:
                at += 4
            version = frame[at + 4] >> 4
            # A pseudowire's control word begins with 0.
            kind, at = (IP_VERSIONS.get(version, 0), at + 4) if version else (_ETHERNET, at + 8)
        elif kind == _NSH and frame[at + 1] & 0x3F:
            kind, at = _IN_NSH.get(frame[at + 3], 0), at + 4 * (frame[at + 1] & 0x3F)
        else:
            return kind, at


def _read_ip(frame: Frame, kind: int, start: int) -> Packet | None:
    if kind == IPV4:
        first, length, fragment, protocol = _IPV4_FIELDS.unpack_from(frame, start)
        payload = start + (first & 15) * 4
        if not 0x45 <= first <= 0x4F or payload > len(frame):
            return None
        # Segmentation offload leaves the length at 0.
        addresses, size, end = start + 12, 4, start + length if length else len(frame)
        fragmented, skipped = bool(fragment & 0x3FFF), (fragment & 0x1FFF) * 8
    elif kind == IPV6 and len(frame) >= start + 40 and frame[start] >> 4 == 6:
        addresses, size, end = start + 8, 16, start + 40 + _word(frame, start + 4)
        protocol, payload, fragmented, skipped = frame[start + 6], start + 40, False, 0
        while not skipped and payload + 8 <= len(frame):
            if protocol == _FRAGMENT:
                fragment = _word(frame, payload + 2)
                fragmented, skipped, length = bool(fragment & 0xFFF9), fragment & 0xFFF8, 8
            elif protocol in _IPV6_OPTIONS:
                length = (frame[payload + 1] + 1) * 8
            elif protocol == _AUTHENTICATION:
                length = (frame[payload + 1] + 2) * 4
            else:
                break
            protocol, payload = frame[payload], payload + length
    else:
        return None
    checksum = payload + _CHECKSUM_AT.get(protocol, -1) - skipped
    absent = checksum < payload or checksum + 2 > end or checksum + 2 > len(frame)
    if absent or (protocol == UDP and not _word(frame, checksum)):
        checksum = 0
    return Packet(start, addresses, size, protocol, payload, end, fragmented, skipped, checksum)


def _tunnel_content(frame: Frame, packet: Packet) -> tuple[int, int]:
    """Return the EtherType and offset of what a tunnel carries, or type 0."""
    if packet.protocol == UDP:
        return _udp_content(frame, packet.payload)
    if packet.protocol == _GRE:
        return _gre_content(frame, packet.payload)
    return _IP_IN_IP.get(packet.protocol, 0), packet.payload


def _udp_content(frame: Frame, header: int) -> tuple[int, int]:
    """A sensor may decode these tunnels on any port, so they are known by their shape."""
    at, end = header + 8, header + _word(frame, header + 4)
    if end - at < 28:
        return 0, 0
    if frame[at : at + 4] == b"\x08\0\0\0" or (_word(frame, header + 2) == _VXLAN_PORT and frame[at] & 8):
        return _ETHERNET, at + 8
    is_geneve = frame[at] < 0x40 and not frame[at + 1] & 0x3F and not frame[at + 7]
    if is_geneve and (kind := _word(frame, at + 2)) in (_ETHERNET, IPV4, IPV6):
        return kind, at + 8 + 4 * frame[at]
    # Teredo, perhaps behind the indication of an origin.
    at += 8 * (not _word(frame, at))
    return (IPV6, at) if frame[at] >> 4 == 6 and at + 40 + _word(frame, at + 4) == end else (0, 0)


def _gre_content(frame: Frame, header: int) -> tuple[int, int]:
    flags, kind = _word(frame, header), _word(frame, header + 2)
    # A checksum or routing, a key, a sequence number, and PPTP's acknowledgement.
    fields = [bool(flags & mask) for mask in (0xC000, 0x2000, 0x1000, 0x0080)]
    at = header + 4 + 4 * sum(fields)
    if flags & 0x4000:
        while _word(frame, at) or frame[at + 3]:
            at += 4 + frame[at + 3]
        at += 4
    if kind == _ERSPAN_2:
        # Type I has no sequence number, and no header of its own.
        return _ETHERNET, at + 8 * fields[2]
    if kind == _ERSPAN_3:
        return _ETHERNET, at + 12 + 8 * (frame[at + 11] & 1)
    return kind if flags & 7 <= 1 else 0, at
