"""Loads the filters into this kernel and feeds them frames through BPF_PROG_TEST_RUN. Nothing is attached or sent."""

import ctypes
import ctypes.util
import os
import shutil
import struct
import subprocess
from ipaddress import ip_address
from pathlib import Path

import pytest
from ansible_collections.suribench.lab.plugins.module_utils import bpf
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.suricata import xdp
from ansible_collections.suribench.lab.plugins.plugin_utils.tuning.xdp import REDIRECT_CPUS

SOURCES = Path(__file__).parents[2] / "roles/suricata_build/files/ebpf"
DROP, PASS, REDIRECT = 1, 2, 4
TCP, UDP = 6, 17
V4, V6 = ("198.18.0.1", "198.19.0.2"), ("2001:2::1", "2001:2::2")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    zig = next(Path("~/.cache/suribench").expanduser().glob("zig-*/ziglang/zig"), None)
    if not zig and not shutil.which("clang"):
        pytest.skip("needs clang, or the compiler that a run with XDP fetches")
    folder = tmp_path_factory.mktemp("ebpf")
    compiler = [zig, "clang"] if zig else ["clang"]
    subprocess.run(["sh", SOURCES / "compile.sh", folder / "filters.tar", *compiler, "-Werror"], check=True)
    subprocess.run(["tar", "-xf", folder / "filters.tar", "-C", folder], check=True)
    return folder


class Filter:
    def __init__(self, path):
        self.libbpf = ctypes.CDLL("libbpf.so.1")
        for function in ("bpf_object__open", "bpf_object__next_program"):
            getattr(self.libbpf, function).restype = ctypes.c_void_p
        self.object = ctypes.c_void_p(self.libbpf.bpf_object__open(bytes(path)))
        self.program = ctypes.c_void_p(self.libbpf.bpf_object__next_program(self.object, None))
        self.libbpf.bpf_program__set_type(self.program, 6 if path.name.startswith("xdp") else 1)
        assert self.libbpf.bpf_object__load(self.object) == 0

    def put(self, table, key, value=bytes(24 * 8192)):
        descriptor = self.libbpf.bpf_object__find_map_fd_by_name(self.object, table.encode())
        assert self.libbpf.bpf_map_update_elem(descriptor, key, value, ctypes.c_uint64(0)) == 0

    def delete(self, table, key):
        descriptor = self.libbpf.bpf_object__find_map_fd_by_name(self.object, table.encode())
        assert self.libbpf.bpf_map_delete_elem(descriptor, key) == 0

    def run(self, data):
        packet = ctypes.create_string_buffer(data, len(data))
        layout = struct.Struct("=QQQI28xI4x")  # struct bpf_test_run_opts, as far as its result
        options = ctypes.create_string_buffer(layout.pack(layout.size, ctypes.addressof(packet), 0, len(data), 0))
        assert self.libbpf.bpf_prog_test_run_opts(self.libbpf.bpf_program__fd(self.program), options) == 0
        return layout.unpack_from(options)[-1]


@pytest.fixture
def load(compiled):
    if os.geteuid() != 0 or ctypes.util.find_library("bpf") != "libbpf.so.1":
        pytest.skip("needs root and libbpf 1")
    filters = []

    def load(name):
        filters.append(Filter(compiled / f"{name}.bpf"))
        return filters[-1]

    yield load
    for each in filters:
        each.libbpf.bpf_object__close(each.object)


def frame(hosts=V4, ports=(40000, 443), protocol=TCP, vlans=(), options=b"", fragment=0):
    addresses = b"".join(ip_address(host).packed for host in hosts)
    payload = struct.pack("!HH", *ports) + bytes(96)
    if len(addresses) == 8:
        words = 5 + len(options) // 4
        ip = struct.pack("!HBxH2xHBB2x", 0x0800, 0x40 | words, 4 * words + len(payload), fragment, 64, protocol)
    else:
        ip = struct.pack("!HIHBB", 0x86DD, 6 << 28, len(payload), protocol, 64)
    tags = b"".join(struct.pack("!HH", 0x8100, 0xE000 | vlan) for vlan in vlans)
    return bytes(12) + tags + ip + addresses + options + payload


def key(hosts=V4, ports=(40000, 443), protocol=TCP, vlans=(), layout="5"):
    """As Suricata's XDP bypass writes it."""
    start = b"".join(ip_address(host).packed for host in hosts) + struct.pack("!HH", *ports)
    outer, inner = (*vlans, 0, 0)[:2]
    tail = struct.pack("<I", protocol) if layout == "4" else struct.pack("<HH", (protocol == TCP) | outer << 1, inner)
    return start + tail


@pytest.mark.parametrize("name", ["5/xdp_filter", "5/xdp_filter_hw", "4/xdp_filter"])
@pytest.mark.parametrize("flow", [{}, {"protocol": UDP}, {"vlans": (7,)}, {"vlans": (4095, 9)}])
@pytest.mark.parametrize(("hosts", "table"), [(V4, "flow_table_v4"), (V6, "flow_table_v6")])
def test_drops_and_counts_only_the_flow_in_the_table(load, name, flow, hosts, table):
    program = load(name)
    assert program.run(frame(hosts, **flow)) == PASS
    program.put(table, key(hosts, **flow, layout=name[0]))
    assert program.run(frame(hosts, **flow)) == DROP
    assert program.run(frame(hosts, ports=(40001, 443), **flow)) == PASS
    assert xdp.bypassed(os.getpid()) == {"packets": 1, "bytes": len(frame(hosts, **flow))}


def test_finds_ports_behind_ip_options_and_passes_fragments_and_runts(load):
    program = load("5/xdp_filter")
    program.put("flow_table_v4", key())
    assert program.run(frame(options=b"\1" * 8)) == DROP
    assert {program.run(frame(fragment=bits)) for bits in (0x2000, 0x0010)} == {PASS}
    assert program.run(frame()[:36]) == PASS


def test_the_total_outlives_a_flow_and_covers_every_interface(load):
    for program in (load("5/xdp_filter"), load("5/xdp_filter")):
        program.put("flow_table_v4", key())
        program.run(frame())
        program.delete("flow_table_v4", key())
    assert xdp.bypassed(os.getpid())["packets"] == 2


def test_redirects_once_cpus_are_named(load):
    program = load("5/xdp_filter")
    zero, cpu = struct.pack("I", 0), min(os.sched_getaffinity(0))
    assert xdp.redirect_cpus(os.getpid()) == []
    program.put("cpu_map", struct.pack("I", cpu), struct.pack("I", 64))
    program.put("cpus_available", zero, struct.pack("I", cpu))
    program.put("cpus_count", zero, struct.pack("I", 1))
    assert program.run(frame()) == REDIRECT
    assert xdp.redirect_cpus(os.getpid()) == [cpu]


def test_the_filter_has_room_for_every_cpu_that_a_plan_may_name(load):
    program, last = load("5/xdp_filter"), REDIRECT_CPUS - 1
    for index in range(REDIRECT_CPUS):
        program.put("cpus_available", struct.pack("I", index), struct.pack("I", index))
    program.put("cpus_count", struct.pack("I", 0), struct.pack("I", REDIRECT_CPUS))
    assert xdp.redirect_cpus(os.getpid())[-1] == last


@pytest.mark.parametrize("network", ["198.18.0.0", "2001:2::"])
def test_the_balancer_is_symmetric_and_even(load, network):
    balancer = load("5/lb")
    pairs = [(ip_address(network) + 4 * n, ip_address(network) + 65536) for n in range(400)]
    hashes = [balancer.run(frame(pair)) for pair in pairs]
    assert hashes == [balancer.run(frame(pair[::-1], ports=(443, 40000))) for pair in pairs]
    assert min(sum(value % 4 == thread for value in hashes) for thread in range(4)) > 75


@pytest.mark.parametrize("layout", ["4", "5"])
def test_names_the_programs_that_a_process_has_loaded(load, layout):
    load(f"{layout}/lb")
    assert xdp.loaded(os.getpid()) == ["lb"]
    with pytest.raises(HostError, match="no bypass filter"):
        xdp.bypassed(os.getpid())
    load(f"{layout}/bypass_filter")
    assert xdp.loaded(os.getpid()) == ["bypass_filter", "lb"]
    assert [held.name for held in bpf.maps_of(os.getpid())] == ["flow_table_v4", "flow_table_v6", "bypassed_total"]
