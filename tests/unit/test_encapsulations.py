"""Behind each encapsulation, a copy must equal the frame that is built from scratch for the moved hosts."""

import ipaddress
import struct

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.layers import find_packets
from packet_samples import checksum, ethernet, ip, pcap, transport
from unit.stream_samples import Sender, hosts_of

V4, V6 = ("198.18.0.1", "198.19.0.1"), ("2001:2::1", "2001:2:0:1::1")
ENDS, ENDS_V6 = ("198.18.9.1", "198.18.9.2"), ("2001:2::91", "2001:2::92")
MACS, LABEL, LAST_LABEL = ethernet(ip())[:12], b"\0\1\0\x40", b"\0\2\1\x40"


def by_version(packet, four, six):
    return six if packet[0] >> 4 == 6 else four


def typed(packet):
    return ethernet(packet)[12:]


def ppp(packet):
    return by_version(packet, b"\0\x21", b"\0\x57") + packet


def pppoe(content):
    return b"\x88\x64\x11\0\0\7" + len(content).to_bytes(2) + content


def nsh(following, content):
    return b"\x89\x4f\x0f\xc6\1" + bytes([following]) + bytes(20) + content


# From the EtherType on.
LINKS = {
    "none": typed,
    "VLAN": lambda p: b"\x81\0\0\1" + typed(p),
    "three VLAN tags": lambda p: b"\x88\xa8\0\1\x91\0\0\2\x81\0\0\3" + typed(p),
    "provider backbone": lambda p: b"\x88\xe7\0\0\0\1" + ethernet(p),
    "VN-Tag": lambda p: b"\x89\x26\0\1\0\2" + typed(p),
    "E-Tag": lambda p: b"\x89\x3f\0\1\0\2\0\0" + typed(p),
    "FabricPath": lambda p: b"\x89\x03\0\x60" + ethernet(p),
    "PPPoE": lambda p: pppoe(ppp(p)),
    "PPPoE with a short protocol": lambda p: pppoe(ppp(p)[1:]),
    "PPPoE in a VLAN": lambda p: b"\x81\0\0\1" + pppoe(ppp(p)),
    "MPLS": lambda p: b"\x88\x47" + LABEL + LAST_LABEL + p,
    "multicast MPLS": lambda p: b"\x88\x48" + LAST_LABEL + p,
    "pseudowire": lambda p: b"\x88\x47" + LAST_LABEL + bytes(4) + ethernet(p),
    "NSH": lambda p: nsh(by_version(p, 1, 2), p),
    "Ethernet in NSH": lambda p: nsh(3, ethernet(p)),
    "MPLS in NSH": lambda p: nsh(5, LAST_LABEL + p),
}


def udp(port, content):
    return 17, struct.pack("!HHH2x", 1024, port, 8 + len(content)) + content


def gre(flags, kind, content):
    return 47, flags.to_bytes(2) + kind + content


def vxlan(packet, port=4789, flags=b"\x08\0\0\0"):
    return udp(port, flags + b"\0\0\7\0" + ethernet(packet))


# The outer header's protocol and payload.
TUNNELS = {
    "IP in IP": lambda p: (by_version(p, 4, 41), p),
    "GRE": lambda p: gre(0, typed(p)[:2], p),
    "GRE with key and sequence": lambda p: gre(0x3000, typed(p)[:2], b"\1" * 8 + p),
    "GRE with a route": lambda p: gre(0x4000, typed(p)[:2], bytes(4) + b"\x08\0\0\4\xc6\x12\0\7" + bytes(4) + p),
    "VLAN in GRE": lambda p: gre(0, b"\x81\0", b"\0\5" + typed(p)),
    "Ethernet in GRE": lambda p: gre(0x2000, b"\x65\x58", b"\1" * 4 + ethernet(p)),
    "PPTP": lambda p: gre(0x3081, b"\x88\x0b", b"\1" * 12 + b"\xff\3" + ppp(p)),
    "PPTP with short fields": lambda p: gre(0x3001, b"\x88\x0b", b"\1" * 8 + ppp(p)[1:]),
    "ERSPAN I": lambda p: gre(0, b"\x88\xbe", ethernet(p)),
    "ERSPAN II": lambda p: gre(0x1000, b"\x88\xbe", b"\1" * 4 + b"\x10" + bytes(7) + ethernet(p)),
    "ERSPAN III": lambda p: gre(0x1000, b"\x22\xeb", b"\1" * 4 + b"\x20" + bytes(11) + ethernet(p)),
    "ERSPAN III, extended": lambda p: gre(0, b"\x22\xeb", b"\x20" + bytes(10) + b"\1" + bytes(8) + ethernet(p)),
    "VXLAN": vxlan,
    "VXLAN on another port": lambda p: vxlan(p, port=8472),
    "VXLAN with a group policy": lambda p: vxlan(p, flags=b"\x88\0\0\5"),
    "Geneve": lambda p: udp(6081, b"\0\0" + typed(p)[:2] + b"\0\0\7\0" + p),
    "Geneve with an option": lambda p: udp(6081, b"\2\0\x65\x58\0\0\7\0" + b"\1\2\3\1four" + ethernet(p)),
}
TEREDO = {"Teredo": lambda p: udp(3544, p), "Teredo with an origin": lambda p: udp(3544, b"\0\0origin" + p)}


def tunnelled(ends, protocol, payload):
    return ip(*ends, protocol, payload=payload)


@pytest.fixture
def check(tmp_path):
    """`build` takes pairs of hosts, and gives frames."""

    def check(build, *pairs):
        # Copies of plain packets tell where the hosts have gone.
        def frames(pairs):
            return [*(ethernet(ip(*pair)) for pair in pairs), MACS + b"\x08\x06" + bytes(28), *build(*pairs)]

        sender = Sender(tmp_path, frames(pairs))
        for copy in (0, 1, 300, 70_001):
            sent = sender.copy(copy)
            moved = [hosts_of(frame) for frame in sent[: len(pairs)]]
            assert [new == old for new, old in zip(moved, pairs, strict=True)] == [copy == 0] * len(pairs)
            assert sent == frames(moved)

    return check


either_version = pytest.mark.parametrize("hosts", [V4, V6], ids=["v4", "v6"])


def conversation(a, b):
    return [ip(a, b, 6), ip(b, a, 6), ip(a, b, 17), *([ip(a, b, 58)] if ":" in a else [])]


@either_version
@pytest.mark.parametrize("link", LINKS)
def test_hosts_move_behind_link_headers(check, link, hosts):
    check(lambda pair: [MACS + LINKS[link](packet) for packet in conversation(*pair)], hosts)


@either_version
@pytest.mark.parametrize("tunnel", TUNNELS)
def test_hosts_move_in_tunnels_and_so_do_the_ends(check, tunnel, hosts):
    def build(pair, *ends):
        return [ethernet(tunnelled(end, *TUNNELS[tunnel](packet))) for end in ends for packet in conversation(*pair)]

    check(build, hosts, ENDS, ENDS_V6)


@pytest.mark.parametrize("tunnel", TEREDO)
def test_hosts_move_in_teredo(check, tunnel):
    check(lambda pair, ends: [ethernet(tunnelled(ends, *TEREDO[tunnel](ip(*pair, 6))))], V6, ENDS)


def test_hosts_move_in_a_tunnel_within_a_tunnel(check):
    def build(pair, middle, outer):
        return [ethernet(tunnelled(outer, *TUNNELS["ERSPAN II"](tunnelled(middle, *vxlan(ip(*pair, 6))))))]

    check(build, V4, ENDS_V6, ENDS)


@either_version
def test_a_checksum_in_a_later_fragment_follows(check, hosts):
    def build(pair):
        whole = transport(*pair, 6, bytes(range(41)))
        parts = ((0, whole[:16], True), (16, whole[16:32], True), (32, whole[32:], False))
        if hosts == V4:
            return [ethernet(ip(*pair, 6, payload=part, fragment=more << 13 | at // 8)) for at, part, more in parts]
        return [ethernet(ip(*pair, 44, payload=struct.pack("!BxHI", 6, at | m, 9) + part)) for at, part, m in parts]

    check(build, hosts)


def test_a_tunnel_may_come_in_fragments(check):
    def build(pair, ends):
        __, whole = vxlan(ip(*pair, 6, bytes(range(100))))
        parts = ((whole[:96], 0x2000), (whole[96:], 12))
        return [ethernet(ip(*ends, 17, payload=part, fragment=field)) for part, field in parts]

    check(build, V4, ENDS)


def test_the_checksum_is_found_behind_ipv6_extension_headers(check):
    headers = b"\x3c\0\1\4" + bytes(4) + b"\x33\1\1\x0c" + bytes(12) + b"\6\2" + bytes(14)
    check(lambda pair: [ethernet(ip(*pair, 0, payload=headers + transport(*pair, 6)))], V6)


def test_the_checksum_is_found_behind_ipv4_options(check):
    def build(pair):
        packet = ip(*pair, 6, payload=b"\1\1\1\0" + transport(*pair, 6))
        header = b"\x46" + packet[1:10] + bytes(2) + packet[12:24]
        return [ethernet(header[:10] + checksum(header).to_bytes(2) + header[12:] + packet[24:])]

    check(build, V4)


@pytest.mark.parametrize("protocol", [50, 132], ids=["ESP", "SCTP"])
def test_a_payload_that_does_not_depend_on_the_hosts_is_left_alone(check, protocol):
    check(lambda pair: [ethernet(ip(*pair, protocol, payload=bytes(range(1, 41))))], V4)


def test_an_icmp_error_quotes_the_moved_flow(check):
    def build(pair, router):
        quoted = ip(*pair, 6)[:28]
        error = b"\3\1" + checksum(b"\3\1" + quoted).to_bytes(2) + bytes(4) + quoted
        return [ethernet(ip(*router, 1, payload=error))]

    check(build, V4, ("198.19.0.254", V4[0]))


def test_a_udp_tunnel_loses_the_checksum_that_would_go_stale(tmp_path):
    content = vxlan(ip(*V4, 6))[1][8:]
    (frame,) = Sender(tmp_path, [ethernet(ip(*ENDS, data=content))]).copy(5)
    assert frame[40:42] == bytes(2)
    assert frame[50:] == ethernet(ip(*hosts_of(frame[50:]), 6)) != content[8:]


def test_over_ipv6_that_is_said_since_a_rule_can_see_it(tmp_path):
    frames = [ethernet(ip(*ends, data=vxlan(ip())[1][8:])) for ends in (ENDS, ENDS_V6)]
    (note,) = Sender(tmp_path, frames).trace.notes
    assert "udpv6-csum" in note and note.endswith(": 1.")


@pytest.mark.parametrize("start", [b"\x08\0\0\0", b"\0\0\x08\0", b"\x60\0\0\0"], ids=["VXLAN", "Geneve", "Teredo"])
def test_a_datagram_that_only_begins_like_a_tunnel_keeps_its_content(check, start):
    check(lambda pair: [ethernet(ip(*pair, data=start + bytes(4) + b"just text, " * 6))], V4)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
@pytest.mark.parametrize("link_type", [0, 108])
def test_a_host_that_talks_to_itself_on_a_loopback_moves(tmp_path, link_type, host):
    capture = pcap([b"\2\0\0\0" + ip(host, host, 6)], link_type=link_type)
    frames = Sender(tmp_path, capture, ["any"], copies=2000).frames(2000)
    pairs = [hosts_of(frame) for frame in frames]
    assert len(set(pairs)) == 2000
    assert frames == [ethernet(ip(source, source, 6)) for source, __ in pairs]
    assert host == "::1" or all(ipaddress.ip_address(source).is_loopback for source, __ in pairs)


def test_a_frame_that_ends_anywhere_is_copied_without_harm_to_the_next(tmp_path):
    inner = [ip(*V4, 6), ip(*V6)]
    wholes = [MACS + link(packet) for link in LINKS.values() for packet in inner]
    wholes += [ethernet(tunnelled(ENDS, *tunnel(packet))) for tunnel in (TUNNELS | TEREDO).values() for packet in inner]
    cut = [whole[:size] for whole in wholes for size in range(20, len(whole))]
    sent = Sender(tmp_path, [frame for part in cut for frame in (part, ethernet(ip()))]).copy(9)
    assert list(map(len, sent[::2])) == list(map(len, cut))
    assert set(sent[1::2]) == {ethernet(ip(*hosts_of(sent[1])))}


def test_a_header_of_no_length_ends_the_search():
    assert find_packets(MACS + b"\x89\x4f\0\0\1\3" + bytes(60)) == []
