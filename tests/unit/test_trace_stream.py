"""What a sender makes of a trace, pass after pass."""

import struct
import tracemalloc
from ipaddress import ip_address, ip_network

import pytest
from ansible_collections.suribench.lab.plugins.module_utils import trace_stream
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.addresses import GEOIP, AddressPlan, split_pair
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.replay import plan_replay
from hypothesis import given, settings
from hypothesis import strategies as st
from packet_samples import ethernet, ip, packed, pcap, transport
from unit.stream_samples import Sender, hosts_of

PAIRS = [("198.18.0.1", "198.19.0.1"), ("198.18.0.2", "198.19.0.1"), ("198.18.0.1", "198.18.0.2")]


def talk(pairs):
    return [ethernet(ip(*pair, 6)) for pair in pairs]


def memberships(host, networks):
    return [ip_address(host) in ip_network(network.lstrip("!")) for network in networks]


def test_no_flow_repeats_over_passes_and_replays(tmp_path):
    sender = Sender(tmp_path, talk(PAIRS))
    plan = plan_replay(sender.trace, load=3, flows="distinct", rate=("pps", 10_000), loops=None, duration=4)
    sender.shift.require(plan.copies, sender.trace)
    flows = [
        frozenset((frame[26:30], frame[30:34]))
        for replay in plan.replays
        for frame in sender.frames(replay["packets"], replay["first_copy"], replay["copy_step"])
    ]
    assert len(set(flows)) == len(flows) == plan.packets == 120_000


def test_shared_flows_are_the_capture_again_and_again(tmp_path):
    sender = Sender(tmp_path, talk(PAIRS))
    plan = plan_replay(sender.trace, load=2, flows="shared", rate=("pps", 1000), loops=4, duration=None)
    for replay in plan.replays:
        assert sender.frames(replay["packets"], replay["first_copy"], replay["copy_step"]) == talk(PAIRS) * 4


def test_ten_gigabits_for_a_minute_fit_the_addresses_of_an_ordinary_network(tmp_path):
    pairs = [(f"198.18.0.{n}", f"198.19.{n}.{m}") for n in range(1, 41) for m in range(1, 6)]
    sender = Sender(tmp_path, [ethernet(ip(*pair, 6, bytes(1400))) for pair in pairs], ["198.18.0.0/16"])
    plan = plan_replay(sender.trace, load=4, flows="distinct", rate=("mbps", 2500), loops=None, duration=60)
    assert plan.bytes == pytest.approx(75e9)
    assert plan.copies <= sender.shift.capacity


@pytest.mark.parametrize(
    ("hosts", "protocol"),
    [(("198.18.0.1", "198.19.0.1"), 6), (("198.18.0.1", "198.19.0.1"), 17), (("2001:2::1", "2001:2:0:1::1"), 17)],
)
def test_checksums_are_right_where_they_pass_through_zero(tmp_path, hosts, protocol):
    # One host is held, so the sum takes every value in turn.
    sender = Sender(tmp_path, [ethernet(ip(*hosts, protocol))], ["198.18.0.1", "2001:2::1"], ["198.19.0.0/16"])
    frames, at = sender.frames(65_536), len(ip(*hosts, payload=b"")) + 14 + (16 if protocol == 6 else 6)
    edges = (b"\0\0", b"\0\1", b"\xff\xfe", b"\xff\xff")
    chosen = [frame for frame in frames if frame[at : at + 2] in edges or (frame[14] == 0x45 and frame[24:26] in edges)]
    assert (b"\xff\xff" if protocol == 17 else b"\0\0") in {frame[at : at + 2] for frame in chosen}
    for frame in chosen + frames[::997]:
        assert frame == ethernet(ip(*hosts_of(frame), protocol))


def test_an_absent_udp_checksum_stays_absent(tmp_path):
    def frame(hosts):
        return ethernet(ip(*hosts, 17, payload=b"\4\0\0\x09\0\x0a\0\0hi"))

    (moved,) = Sender(tmp_path, [frame(PAIRS[0])]).copy(7)
    assert moved == frame(hosts_of(moved)) != frame(PAIRS[0])


@pytest.mark.parametrize("chunk_bytes", [1, 100, 225, 226, 500, 4000])
def test_the_size_of_chunks_changes_nothing(tmp_path, monkeypatch, chunk_bytes):
    sender = Sender(tmp_path, talk(PAIRS))
    expected = [frame for copy in range(5, 5 + 3 * 34, 3) for frame in sender.copy(copy)][:100]
    times = [time for time, __ in sender.records(100)]
    monkeypatch.setattr(trace_stream, "CHUNK_BYTES", chunk_bytes)
    sender.stream = trace_stream.TraceStream(tmp_path, sender.files)
    assert sender.records(100, first_copy=5, copy_step=3) == list(zip(times, expected, strict=True))


@pytest.mark.parametrize("duration", [0.7, 1.3, 2, 4000])
def test_the_stream_holds_the_packets_bytes_and_time_that_were_planned(tmp_path, duration):
    frames = [ethernet(ip(data=bytes(size))) for size in (10, 700, 30, 1400)]
    sender = Sender(tmp_path, pcap(frames, [0, 100_000, 600_000, 1_000_000]))
    plan = plan_replay(sender.trace, load=1, flows="distinct", rate=("multiplier", 1), loops=None, duration=duration)
    chunks = list(sender.stream.chunks(plan.replays[0]))
    times, sent = zip(*sender.records(plan.packets), strict=True)
    assert (sum(chunk.packets for chunk in chunks), sum(map(len, sent))) == (plan.packets, plan.bytes)
    assert list(times) == sorted(times)
    assert times[-1] - times[0] == sender.stream.duration_us(plan.packets) == round(plan.seconds * 1e6)


def test_memory_does_not_grow_with_the_length(tmp_path):
    stream = Sender(tmp_path, [ethernet(ip(*pair, 6, bytes(500))) for pair in PAIRS]).stream

    def peak(packets):
        tracemalloc.start()
        try:
            for __ in stream.chunks({"packets": packets, "first_copy": 0, "copy_step": 1}):
                pass
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(500_000) < 1.1 * peak(50_000) < 8 << 20


def test_a_sender_without_numpy_is_told_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(trace_stream, "np", None)
    with pytest.raises(HostError, match="python3-numpy"):
        Sender(tmp_path, talk(PAIRS))


def test_hosts_keep_to_their_side_and_to_the_named_networks(tmp_path):
    home_net, named = ["10.0.0.0/8", "!10.1.0.0/24", "fd00::/64"], ["10.2.0.0/26", "10.2.0.53", "203.0.113.0/24"]
    others = ["198.18.0.0/15", "192.168.0.0/16", "224.0.0.0/4", "fe80::/10", "ff00::/8"]
    pairs = [
        *(("10.0.0.4", host) for host in ("10.1.0.9", "10.2.0.1", "10.2.0.53", "192.168.1.1", "224.0.0.251")),
        *(("10.2.0.2", host) for host in ("203.0.113.7", "192.0.2.1", "198.19.255.255")),
        *(("fd00::1", host) for host in ("2001:db8::1", "fe80::1", "ff02::1")),
    ]
    sender, networks = Sender(tmp_path, talk(pairs), home_net, named, copies=100), [*home_net, *named, *others]
    sent = [hosts_of(frame) for frame in sender.frames(100 * len(pairs))]
    assert len(set(sent)) == len(sent) and not sender.shift.notes
    for moved, pair in zip(sent, pairs * 100, strict=True):
        assert [memberships(host, networks) for host in moved] == [memberships(host, networks) for host in pair]
    assert {destination for __, destination in sent[4 :: len(pairs)]} == {"224.0.0.251"}


def test_a_host_is_one_host_in_all_flows_of_a_copy(tmp_path):
    (a, server), (b, same_server), between = map(hosts_of, Sender(tmp_path, talk(PAIRS)).copy(12_345))
    assert (server, between) == (same_server, (a, b))


def between(hosts, ports, protocol=6):
    return ethernet(ip(*hosts, protocol, payload=transport(*hosts, protocol, ports=ports)))


def ports_of(frame):
    return struct.unpack_from("!HH", frame, 34 if frame[14] == 0x45 else 54)


@pytest.mark.parametrize("protocol", [6, 17])
@pytest.mark.parametrize("hosts", [PAIRS[0], ("2001:2::1", "2001:2::2")])
def test_hosts_that_rules_name_stay_and_get_other_client_ports(tmp_path, hosts, protocol):
    asked = [(hosts, (40000, 80)), (hosts[::-1], (80, 40000)), (hosts, (10001, 53))]
    sender = Sender(tmp_path, [between(*packet, protocol) for packet in asked], ["any"], hosts, copies=5000)
    sender.shift.require(5000, sender.trace)
    frames = sender.frames(15_000)
    assert len(set(frames)) == 15_000 and not sender.shift.notes
    requests, answers, others = (list(map(ports_of, frames[start::3])) for start in range(3))
    assert requests == [ports[::-1] for ports in answers]
    assert ({port for __, port in requests}, {port for __, port in others}) == ({80}, {53})
    for frame, (same_hosts, __) in list(zip(frames, asked * 5000, strict=True))[::101]:
        assert frame == between(same_hosts, ports_of(frame), protocol)


def test_a_crowded_office_network_lasts_for_thousands_of_passes(tmp_path):
    clients = [f"198.18.0.{number}" for number in range(2, 200)]
    packets = [between((client, "198.18.0.1"), (port, 445)) for client in clients for port in (50000, 50001)]
    sender = Sender(tmp_path, packets, ["198.18.0.0/24"])
    assert sender.shift.capacity > 10_000
    assert len(set(sender.frames(50 * len(packets)))) == 50 * len(packets)


def test_addresses_and_ports_together_last_exactly_as_long_as_the_plan_says(tmp_path):
    packets = [between(PAIRS[2], (port, 80)) for port in [*range(10_000, 65_000, 1000), 65_535]]
    sender = Sender(tmp_path, packets, ["198.18.0.0/30"], ["198.18.0.2"])
    count = sender.shift.capacity * len(packets)
    assert len(set(sender.frames(count + len(packets)))) == count


def test_named_hosts_without_a_client_port_are_refused(tmp_path):
    sender = Sender(tmp_path, talk(PAIRS[:2]), named=PAIRS[0], copies=50)
    with pytest.raises(InputError, match=r"198\.18\.0\.1 and 198\.19\.0\.1 last for 1 copy"):
        sender.shift.require(50, sender.trace)


def test_under_geoip_rules_a_public_host_keeps_to_its_neighbours(tmp_path):
    # The relays of 6to4 had this network. It counts as public, and is nobody's.
    sender = Sender(tmp_path, talk([("198.18.0.1", "192.88.99.7")]), named=[GEOIP])
    servers = {hosts_of(frame)[1] for frame in sender.frames(1000)}
    assert len(servers) > 100 and all(server.startswith("192.88.99.") for server in servers)


def test_the_capacity_is_exact_and_more_is_refused(tmp_path):
    sender = Sender(tmp_path, talk(PAIRS[2:]), ["198.18.0.0/28"])
    capacity = sender.shift.capacity
    frames = sender.frames(capacity + 1)
    # Each host has its own address and up to six of the 13 free ones in a row.
    assert len(set(frames)) == capacity == 7 * 6
    sender.shift.require(capacity, sender.trace)
    with pytest.raises(InputError, match=r"distinct 43 times.*198\.18\.0\.1 and 198\.18\.0\.2 last for 42 copies"):
        sender.shift.require(capacity + 1, sender.trace)


@pytest.mark.parametrize(
    ("pair", "home_net"), [(PAIRS[2], ["198.18.0.1", "198.18.0.2"]), (("0.0.0.0", "255.255.255.255"), ["any"])]
)
def test_hosts_that_cannot_move_are_sent_once(tmp_path, pair, home_net):
    sender = Sender(tmp_path, talk([pair]), home_net, copies=2)
    with pytest.raises(InputError, match=r"last for 1 copy\."):
        sender.shift.require(2, sender.trace)


def test_a_broadcast_does_not_stop_a_trace_but_is_noted(tmp_path):
    shift = Sender(tmp_path, [*talk(PAIRS), ethernet(ip("0.0.0.0", "255.255.255.255"))], copies=1000).shift
    assert shift.capacity > 1000
    assert "broadcast" in shift.notes[0]


@pytest.mark.parametrize(
    ("home_net", "cause"),
    [
        (["10.0.0.0/8"], "No address"),
        (["198.18.0.0/16", "!198.18.0.0/30"], "No address"),
        (["!198.18.0.0/15"], "No address"),
        (["198.18.0.0/33"], "home_net: "),
    ],
)
def test_a_home_net_that_misses_the_trace_is_refused(tmp_path, home_net, cause):
    with pytest.raises(InputError, match=cause):
        Sender(tmp_path, talk(PAIRS), home_net)


def test_a_trace_without_ip_is_refused(tmp_path):
    with pytest.raises(InputError, match="no IP packet"):
        Sender(tmp_path, [ethernet(ip())[:12] + b"\x08\x06" + bytes(28)])


HOSTS = st.integers(0, 63).map("198.18.0.{}".format)
NETWORKS = st.lists(st.builds("{}/{}".format, HOSTS, st.integers(26, 32)), max_size=4)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(HOSTS, HOSTS), min_size=1, max_size=10, unique=True), NETWORKS, NETWORKS)
def test_in_any_crowded_network_hosts_never_meet_or_change_sides(pairs, home_net, named):
    pairs, home_net = [packed(*pair) for pair in pairs], ["198.18.0.0/26", *home_net]
    plan, owners = AddressPlan(pairs, home_net, named), {}
    networks = [ip_network(cidr, strict=False) for cidr in home_net + named]
    for pair in pairs:
        for host, (first, period) in zip(split_pair(pair), plan.moves(pair), strict=True):
            for moved in (host, *range(first, first + period - 1)):
                assert owners.setdefault(moved, host) == host
                assert all((ip_address(moved) in network) == (ip_address(host) in network) for network in networks)
