"""The Vagrant lab's receiver: what a sweep or a restore must put back, and how its NIC spreads the built-in trace."""

import json
from collections import Counter
from functools import cache, reduce
from operator import xor

from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.builtin_trace import generate
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.layers import find_packets

KEY = "ethtool -x rx0 | grep -A1 'hash key' | tail -1"
ORIGINALS = "cat /var/lib/suribench/originals/nic-rx0.json"
RSS_TABLE_SIZE = 128
STATE = {
    "kernel": "uname -r",
    "command line": "xargs -n 1 </proc/cmdline",
    "next boot": "cat /boot/grub/custom.cfg /boot/grub/grubenv 2>/dev/null | grep suribench",
    "link": "cat /sys/class/net/rx0/flags /proc/sys/net/ipv6/conf/rx0/disable_ipv6; ls /sys/class/net/rx0/queues",
    "xdp": "ip link show rx0 | grep -o xdp",
    "swappiness": "cat /proc/sys/vm/swappiness",
}


def describe(lab):
    answers = lab.ssh(lab.receiver, "; echo @; ".join(STATE.values())).split("@")
    return {name: answer.split() for name, answer in zip(STATE, answers, strict=True)}


def drivers_key(lab):
    return json.loads(lab.ssh(lab.receiver, ORIGINALS))["originals"]["rss_key"]


def packets_by_queue(key, queues):
    """Work out by Toeplitz's hash of addresses and ports how many packets of the built-in trace each queue gets."""
    key = bytes.fromhex(key.replace(":", ""))

    @cache
    def queue_of(fields):
        windows = [int.from_bytes(key) >> (8 * len(key) - 32 - bit) for bit in range(8 * len(fields))]
        chosen = (window for bit, window in enumerate(windows) if fields[bit // 8] << bit % 8 & 0x80)
        return reduce(xor, chosen, 0) % RSS_TABLE_SIZE % queues

    counts = Counter()
    for *__, frame in generate()[0]:
        (packet,) = find_packets(frame)
        counts[queue_of(packet.pair(frame) + bytes(frame[packet.payload : packet.payload + 4]))] += 1
    return [counts[queue] for queue in range(queues)]
