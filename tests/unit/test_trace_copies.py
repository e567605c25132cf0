import ipaddress
import itertools
import json
import shutil
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible.module_utils.testing import patch_module_args
from ansible_collections.suribench.lab.plugins.module_utils.address_shift import AddressShift, split_pair
from ansible_collections.suribench.lab.plugins.module_utils.trace_copy import TraceCopier, copy_names
from ansible_collections.suribench.lab.plugins.modules import trace_copies
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.trace import prepare_trace
from packet_samples import ethernet, frames_of, ip, packed, pcap, transport

HOME = ["198.18.0.0/16", "2001:2::/64"]
V4, V6 = ("198.18.0.1", "198.19.0.1"), ("2001:2::1", "2001:2:0:1::1")


def fragments(a, b):
    whole = transport(a, b, 6, bytes(range(41)))
    if ":" not in a:  # The checksum is in the second of three.
        parts = ((whole[:16], 0x2000), (whole[16:32], 0x2002), (whole[32:], 4))
        return [ethernet(ip(a, b, 6, payload=part, fragment=field)) for part, field in parts]
    parts = ((whole[:24], 1), (whole[24:], 24))
    return [ethernet(ip(a, b, 44, payload=struct.pack("!BxHI", 6, field, 9) + part)) for part, field in parts]


def tunnel(protocol, payload):
    return [ethernet(ip("198.18.9.1", "198.18.9.2", protocol, payload=payload))]


def vxlan(a, b):
    inner = b"\x08" + bytes(7) + ethernet(ip(a, b))
    return tunnel(17, struct.pack("!HHH2x", 1024, 4789, 8 + len(inner)) + inner)


SHAPES = {
    "tcp": lambda a, b: [ethernet(ip(a, b, 6)), ethernet(ip(b, a, 6))],
    "udp": lambda a, b: [ethernet(ip(a, b, data=struct.pack("!H", value))) for value in range(0, 65536, 4099)],
    "icmpv6": lambda a, b: [ethernet(ip(a, b, 58))],
    "two VLAN tags": lambda a, b: [ethernet(ip(a, b), b"\x88\xa8\0\1\x81\0\0\2")],
    "mpls": lambda a, b: [ethernet(ip())[:12] + b"\x88\x47\0\1\0\x40\0\2\1\x40" + ip(a, b)],
    "fragments": fragments,
    "ip in ip": lambda a, b: tunnel(41 if ":" in a else 4, ip(a, b)),
    "erspan": lambda a, b: tunnel(47, b"\x10\0\x88\xbe" + bytes(4) + b"\x10" + bytes(7) + ethernet(ip(a, b))),
    "vxlan": vxlan,
}


@pytest.mark.parametrize("hosts", [V4, V6], ids=["v4", "v6"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_copy_is_what_the_shifted_hosts_would_have_sent(tmp_path, shape, hosts):
    arp = ethernet(ip())[:12] + b"\x08\x06" + bytes(28)
    (tmp_path / "in").write_bytes(pcap([arp, *SHAPES[shape](*hosts)]))
    copier = TraceCopier(Path(prepare_trace(tmp_path / "in", tmp_path).path), HOME)
    for copy in (0, 1, 300):
        with (tmp_path / "out").open("wb") as target:
            copier.write(copy, target)
        (pair,) = AddressShift([packed(*hosts)], HOME).pairs(copy)
        moved = tuple(str(ipaddress.ip_address(host)) for host in split_pair(pair))
        assert (moved == hosts) == (copy == 0)
        assert frames_of(tmp_path / "out") == [arp, *SHAPES[shape](*moved)]


def test_hosts_stay_apart_on_their_side_and_in_their_block():
    home_net = ["10.0.0.0/8", "!10.0.0.0/30", "198.18.0.0/24", "198.19.255.0/24"]
    hosts = [
        "10.0.0.4",
        "10.9.9.9",
        "198.18.0.0",
        "198.18.0.255",
        "198.18.1.0",
        "198.19.0.7",
        "198.19.255.9",
        "9.9.9.9",
    ]
    blocks = ["10.0.0.0/8", "10.0.0.0/30", "198.18.0.0/24", "198.18.0.0/16", "198.19.0.0/16", "198.19.255.0/24"]
    shift = AddressShift([packed(host, "224.0.0.251") for host in hosts], home_net)

    def place(host):
        return [ipaddress.ip_address(host) in ipaddress.ip_network(block) for block in blocks]

    assert shift.capacity() == 128
    copies = [shift.pairs(copy) for copy in range(128)]
    assert len(set(itertools.chain(*copies))) == 128 * len(hosts)
    for pairs in copies:
        assert [place(pair[:4]) for pair in pairs] == [place(host) for host in hosts]
        assert {pair[4:] for pair in pairs} == {packed("224.0.0.251")}


def test_flows_are_new_while_one_end_is():
    shift = AddressShift([packed(*V4), packed("0.0.0.0", "255.255.255.255")], ["198.18.0.1/32"])
    assert shift.capacity() == 65536
    assert shift.pairs(5)[0] == packed("198.18.0.1", "198.19.0.5")


@pytest.fixture
def sender(tmp_path, capsys):
    (tmp_path / "in").write_bytes(pcap([ethernet(ip())]))
    trace, folder = prepare_trace(tmp_path / "in", tmp_path / "cache"), tmp_path / "traces"
    folder.mkdir()
    shutil.copy(trace.path, folder)

    def run(*counts, check=False, path=folder):
        copies = [{"trace": trace.name, "home_net": HOME, "count": count} for count in counts]
        with (
            patch_module_args({"path": str(path), "copies": copies, "_ansible_check_mode": check}),
            pytest.raises(SystemExit),
        ):
            trace_copies.main()
        return json.loads(capsys.readouterr().out)

    return SimpleNamespace(
        run=run, names=copy_names(trace.name, HOME, 4), files=lambda: {p.name for p in folder.iterdir()}
    )


def test_the_module_makes_only_what_is_missing(sender):
    assert sender.run(3, 2, 1)["created"] == sender.names[1:3]
    assert not sender.run(3)["changed"]
    assert sender.run(4)["created"] == sender.names[3:]
    assert sender.files() == set(sender.names)


def test_check_mode_writes_nothing_and_needs_no_folder(sender, tmp_path):
    assert sender.run(2, check=True)["changed"]
    assert sender.run(2, check=True, path=tmp_path / "absent")["changed"]
    assert sender.files() == set(sender.names[:1])


def test_a_full_disk_is_refused_before_writing(sender, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda __: SimpleNamespace(free=1000))
    assert "Make room" in sender.run(2)["msg"]
    assert sender.files() == set(sender.names[:1])
