"""A small capture, prepared as the controller does it and streamed as a sender does it."""

import ipaddress
import shutil
import struct

from ansible_collections.suribench.lab.plugins.module_utils.trace_stream import TraceStream
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.shift import prepare_shift
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.trace import prepare_trace
from packet_samples import pcap

HOME = ("198.18.0.0/16", "2001:2::/64")


class Sender:
    def __init__(self, folder, capture, home_net=HOME, named=(), copies=1):
        """`capture` is a list of frames, or a file's content."""
        (folder / "capture").write_bytes(capture if isinstance(capture, bytes) else pcap(capture))
        self.trace = trace = prepare_trace(folder / "capture", folder / "cache")
        self.shift = prepare_shift(trace, home_net, named, copies, folder / "cache")
        for path in trace.paths:
            shutil.copy(path, folder)
        shutil.copy(self.shift.path, folder / "shift")
        self.files = {"trace": trace.name, "index": trace.index, "sites": trace.sites, "shift": "shift"}
        self.stream = TraceStream(folder, self.files)

    def records(self, packets, first_copy=0, copy_step=1):
        chunks = self.stream.chunks({"packets": packets, "first_copy": first_copy, "copy_step": copy_step})
        return records_of(b"".join(chunk.content for chunk in chunks))

    def frames(self, packets, first_copy=0, copy_step=1):
        return [frame for __, frame in self.records(packets, first_copy, copy_step)]

    def copy(self, number):
        return self.frames(self.trace.packets, number)


def records_of(content):
    """The microsecond and the frame of each pcap record."""
    at, records = 0, []
    while at < len(content):
        second, fraction, size, length = struct.unpack_from("<4I", content, at)
        assert size == length and fraction < 10**6
        records.append((second * 10**6 + fraction, content[at + 16 : at + 16 + size]))
        at += 16 + size
    assert at == len(content)
    return records


def hosts_of(frame):
    """Of an IP packet right behind the Ethernet header."""
    addresses = (frame[26:30], frame[30:34]) if frame[12:14] == b"\x08\0" else (frame[22:38], frame[38:54])
    return tuple(str(ipaddress.ip_address(address)) for address in addresses)
