import dataclasses
import gzip
import json
import struct

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.trace import prepare_trace
from packet_samples import checksum, ethernet, frames_of, ip, pcap

PACKETS = [ip(), ip(protocol=6), ip("2001:2::1", "2001:2::2")]
FRAMES = [ethernet(packet) for packet in PACKETS]
VLAN = b"\x81\0\0\5"


@pytest.fixture
def prepare(tmp_path):
    def prepare(data):
        (tmp_path / "any name").write_bytes(data)
        return prepare_trace(tmp_path / "any name", tmp_path / "cache")

    return prepare


def pcapng(order):
    """Ethernet in microseconds and raw IP in nanoseconds, with a block of no interest between them."""

    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack(order + "II", kind, len(body) + 12) + body + struct.pack(order + "I", len(body) + 12)

    def packet(interface, time, data):
        return block(6, struct.pack(order + "5I", interface, 0, time, len(data), len(data)) + data)

    return (
        block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1))
        + block(1, struct.pack(order + "H2xI", 1, 0))
        + block(1, struct.pack(order + "H2xIHHB3x", 101, 0, 9, 1, 9))
        + packet(0, 0, FRAMES[0])
        + block(4, bytes(4))
        + packet(1, 1_000_000, PACKETS[1])
        + packet(0, 2000, FRAMES[2])
    )


FORMATS = {
    "other MACs": pcap([b"\xff" * 12 + frame[12:] for frame in FRAMES]),
    "big-endian": pcap(FRAMES, order=">"),
    "nanoseconds": pcap(FRAMES, nanoseconds=True),
    "gzip": gzip.compress(pcap(FRAMES)),
    "pcapng": pcapng("<"),
    "big-endian gzipped pcapng": gzip.compress(pcapng(">")),
    "raw": pcap(PACKETS, link_type=101),
    "loopback": pcap([b"\2\0\0\0" + packet for packet in PACKETS], link_type=0),
    "cooked": pcap([bytes(14) + frame[12:] for frame in FRAMES], link_type=113),
    "cooked v2": pcap([frame[12:14] + bytes(18) + frame[14:] for frame in FRAMES], link_type=276),
}


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_trace(prepare, form):
    trace = prepare(FORMATS[form])
    assert frames_of(trace.path) == FRAMES
    assert (trace.packets, trace.bytes, trace.seconds) == (3, sum(map(len, FRAMES)), 0.002)
    assert trace.sha256 == prepare(pcap(FRAMES)).sha256


@pytest.mark.parametrize("data", [pcap(FRAMES)[:-3], pcap(FRAMES)[: -len(FRAMES[2]) - 3], pcapng("<")[:-3]])
def test_a_file_cut_short_gives_its_whole_packets(prepare, data):
    trace = prepare(data)
    assert frames_of(trace.path) == FRAMES[:2]
    assert "cut short" in trace.notes[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a capture"),
        (gzip.compress(b"some text"), "not a capture"),
        (pcap([]), "no whole packet"),
        (pcap(FRAMES, link_type=105), "link type 105"),
        (pcap(FRAMES, snap=40), "snap length"),
        (pcap(FRAMES) + b"\xff" * 40, "damaged"),
        (pcapng("<")[:-1] + b"\1", "damaged"),
        (pcap([FRAMES[0] + bytes(70000)]), "no link carries"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_are_refused_and_leave_nothing(prepare, tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        prepare(data)
    assert not list((tmp_path / "cache").iterdir())


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        prepare_trace(tmp_path / "gone.pcap", tmp_path)


def test_checksums_and_lengths_left_by_offloads_are_mended(prepare):
    tcp = FRAMES[1]
    broken = [FRAMES[0][:40] + b"\1\2" + FRAMES[0][42:], tcp[:16] + bytes(2) + tcp[18:24] + bytes(2) + tcp[26:50]]
    broken[1] += b"\3\4" + tcp[52:]
    trace = prepare(pcap([*broken, FRAMES[2]]))
    assert frames_of(trace.path) == FRAMES
    assert trace.notes == ["Packets with wrong checksums, as offloads leave them, were mended: 2."]


def test_padding_and_an_absent_udp_checksum_are_no_errors(prepare):
    frames = [FRAMES[0] + b"trailer", FRAMES[0][:40] + bytes(2) + FRAMES[0][42:]]
    assert frames_of(prepare(pcap(frames)).path) == frames


@pytest.mark.parametrize(
    ("times", "seconds"),
    [([0, 500_000, 499_000, 600_000], 0.6), ([90_000_000, 91_000_000, 0, 2_000_000], 3)],
    ids=["jitter", "two recordings"],
)
def test_time_never_goes_backwards(prepare, times, seconds):
    assert prepare(pcap([FRAMES[0]] * 4, times)).seconds == seconds


def test_runts_are_left_out(prepare):
    trace = prepare(pcap([b"short", FRAMES[0][:12] + VLAN, FRAMES[0]]))
    assert frames_of(trace.path) == FRAMES[:1]
    assert trace.notes[0].endswith("left out: 2.")


def test_frames_that_some_nics_do_not_send_are_left_out(prepare):
    pause, lldp = (FRAMES[0][:12] + kind + bytes(46) for kind in (b"\x88\x08", b"\x88\xcc"))
    trace = prepare(pcap([pause, FRAMES[0], lldp, FRAMES[1]]))
    assert (frames_of(trace.path), trace.packets, trace.seconds) == (FRAMES[:2], 2, 0.002)
    assert trace.notes == ["Pause and LLDP frames were left out, since some NICs do not send them: 2."]


@pytest.mark.parametrize(("tags", "mtu"), [(b"", 1500), (VLAN, 1500), (VLAN * 2, 1504)])
def test_one_vlan_tag_needs_no_larger_mtu(prepare, tags, mtu):
    assert prepare(pcap([ethernet(ip(data=bytes(1472)), tags)])).mtu_needed == mtu


def test_the_cache_follows_the_content(prepare):
    first = prepare(pcap(FRAMES))
    assert prepare(pcap(FRAMES[::-1])).sha256 != first.sha256
    assert json.loads(json.dumps(dataclasses.asdict(prepare(pcap(FRAMES))))) == dataclasses.asdict(first)


def test_the_builtin_trace_is_the_same_everywhere(tmp_path):
    trace = prepare_trace(None, tmp_path)
    assert trace.sha256 == "4d52d6dad811a08017810ab2e68c415c2279f63d0b2db9ec2502e881fb3c23a9"
    assert (trace.packets, trace.seconds, trace.mtu_needed, trace.notes) == (20_000, 3.9998, 1500, [])
    frames = frames_of(trace.path)
    assert sum(b"suribench-canary" in frame and frame[27] == 18 for frame in frames) == len(trace.canary_spans) == 40
    for frame in frames[::10]:
        segment = frame[34 : 14 + int.from_bytes(frame[16:18])]
        assert {frame[26:28], frame[30:32]} == {b"\xc6\x12", b"\xc6\x13"}
        assert (
            checksum(frame[14:34])
            == checksum(frame[26:34] + struct.pack("!HH", frame[23], len(segment)) + segment)
            == 0
        )


def test_the_reference_captures(shared_data, tmp_path):
    def prepare(name):
        return prepare_trace(shared_data("captures") / name, tmp_path)

    small, web = prepare("small.pcap"), prepare("web.pcap")
    assert (small.packets, small.bytes, web.packets, web.bytes) == (500, 333_083, 4631, 3_738_431)
    twins = ["small.pcapng", "small.pcap.gz", "small-nanoseconds.pcap", "snort.log.1425000000"]
    assert {prepare(name).sha256 for name in [*twins, "small-linux-cooked.pcap", "small-raw-ip.pcap"]} == {small.sha256}
    assert prepare("small-cut-short.pcap").packets == 499
    assert prepare("small-oversized-frames.pcap").mtu_needed == 4060
    with pytest.raises(InputError, match="96 bytes"):
        prepare("small-snaplen-96.pcap")
