"""The frames of a prepared trace: their link addresses, and the formats of its files."""

from __future__ import annotations

import struct

# Locally administered and owned by no NIC: the receiver's kernel neither answers nor routes these
# frames, and the source tells them from foreign ones.
SOURCE_MAC = "02:53:42:00:00:01"
DESTINATION_MAC = "02:53:42:00:00:02"
# The source address of the frame with which a receiver starts its senders.
SIGNAL_MAC = "02:53:42:00:00:03"
EXPERIMENTAL_ETHERTYPE = 0x88B5
ETHERNET_HEADER_BYTES = 14
MAC_HEADER = bytes.fromhex((DESTINATION_MAC + SOURCE_MAC).replace(":", ""))

# Classic pcap: little-endian, microseconds, Ethernet.
PCAP_HEADER = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 262144, 1)
PCAP_RECORD = struct.Struct("<IIII")
FIRST_SECOND, LAST_SECOND = 1_000_000_000, 2**31 - 1
# The index has, for each packet, its microsecond and the bytes of all frames up to its end.
INDEX_ENTRY = struct.Struct("<qq")
# The sites have, for each IP header: where its addresses lie behind the file's header, the number of that pair, how far
# behind them the checksum lies that covers them (0 for none), whether it is IPv6, whether it is UDP, how far
# behind them the client's port lies (0 for none), and that port's number in the pair.
SITE = struct.Struct("<qii??HH")
# A shift has, for each end of each pair: the first of its other addresses, its period, and by how much the sum of its
# own address's words exceeds that of the first. Then come the first of the pair's other ports, how many it uses, and
# for how many rounds of its addresses they last.
MOVE = struct.Struct(">16sIIIII")

IPV4, IPV6, DOT1Q = 0x0800, 0x86DD, 0x8100
VLAN_TAGS = (DOT1Q, 0x88A8, 0x9100)
IP_VERSIONS = {4: IPV4, 6: IPV6}
TCP, UDP = 6, 17
