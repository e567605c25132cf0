"""Small packets and capture files for tests, built and checked without the product's own code."""

import ipaddress
import struct
from pathlib import Path


def checksum(data):
    total = sum(struct.unpack(f"!{(len(data) + 1) // 2}H", data + b"\0" * (len(data) % 2)))
    while total > 0xFFFF:
        total = (total & 0xFFFF) + (total >> 16)
    return total ^ 0xFFFF


def packed(*hosts):
    return b"".join(ipaddress.ip_address(host).packed for host in hosts)


def transport(source, destination, protocol=17, data=b"hello", ports=None):
    header, at = {
        6: (struct.pack("!HHIIBBH4x", *(ports or (1024, 80)), 1, 1, 0x50, 0x18, 512), 16),
        17: (struct.pack("!HHH2x", *(ports or (1024, 9)), 8 + len(data)), 6),
        58: (b"\x80\0\0\0\0\1\0\1", 2),
    }[protocol]
    segment = header + data
    value = checksum(packed(source, destination) + struct.pack("!HH", protocol, len(segment)) + segment)
    return segment[:at] + struct.pack("!H", value or 0xFFFF * (protocol == 17)) + segment[at + 2 :]


def ip(source="198.18.0.1", destination="198.19.0.1", protocol=17, data=b"hello", payload=None, fragment=0):
    payload = transport(source, destination, protocol, data) if payload is None else payload
    addresses = packed(source, destination)
    if ":" in source:
        return struct.pack("!IHBB", 6 << 28, len(payload), protocol, 64) + addresses + payload
    start = struct.pack("!BxHHHBB", 0x45, 20 + len(payload), 7, fragment, 64, protocol)
    return start + struct.pack("!H", checksum(start + addresses)) + addresses + payload


def ethernet(packet, tags=b""):
    return (
        bytes.fromhex("025342000002025342000001") + tags + (b"\x86\xdd" if packet[0] >> 4 == 6 else b"\x08\0") + packet
    )


def pcap(frames, times=None, link_type=1, order="<", nanoseconds=False, snap=None):
    data = struct.pack(order + "IHHiIII", 0xA1B23C4D if nanoseconds else 0xA1B2C3D4, 2, 4, 0, 0, 65535, link_type)
    for frame, time in zip(frames, times or range(0, 1000 * len(frames), 1000), strict=True):
        fraction = time % 10**6 * (1000 if nanoseconds else 1)
        data += struct.pack(order + "4I", time // 10**6, fraction, len(frame[:snap]), len(frame)) + frame[:snap]
    return data


def frames_of(path):
    data, at, frames = Path(path).read_bytes(), 24, []
    while at < len(data):
        (size,) = struct.unpack_from("<I", data, at + 8)
        frames.append(data[at + 16 : at + 16 + size])
        at += 16 + size
    return frames
