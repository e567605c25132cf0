"""The counters of frames that reached a host, and of those it lost before capture."""

from __future__ import annotations

import re
from pathlib import Path

from ..settings import system

COMMON = ("rx_packets", "tx_packets", "rx_dropped", "rx_missed_errors", "rx_errors", "rx_nohandler")
# Losses that a driver shows in `ethtool -S` alone.
BY_DRIVER = {
    "ixgbe": ("rx_no_dma_resources",),
    "igb": ("rx_fifo_errors",),
    "mlx5_core": ("rx_discards_phy",),
}


def read_counters(interfaces: list[str]) -> dict[str, int]:
    """Raw values, by `INTERFACE/COUNTER`."""
    softnet = Path("/proc/net/softnet_stat").read_text().splitlines()
    counters = {"softnet/dropped": sum(int(line.split()[1], 16) for line in softnet)}
    for name in interfaces:
        folder = Path("/sys/class/net", name)
        # This comes first, since it makes drivers such as ixgbe and i40e refresh the counters that sysfs shows.
        listed = dict(re.findall(r"(\w+): (\d+)", system.ask("ethtool", "-S", name)))
        counters.update(
            {f"{name}/{key}": int(listed[key]) for key in BY_DRIVER.get(_driver(name), ()) if key in listed}
        )
        counters.update({f"{name}/{key}": int((folder / "statistics" / key).read_text()) for key in COMMON})
    return counters


def frames_transmitted(interfaces: list[str]) -> int:
    return sum(count for name, count in read_counters(interfaces).items() if name.endswith("/tx_packets"))


def counts_xdp_drops_as_dropped(interface: str) -> bool:
    """In driver mode, virtio-net books each frame that XDP takes out under rx_dropped."""
    return _driver(interface) == "virtio_net"


def _driver(interface: str) -> str:
    return Path("/sys/class/net", interface, "device/driver").resolve().name


def packets_received(interfaces: list[str]) -> int:
    return sum(int(Path("/sys/class/net", name, "statistics/rx_packets").read_text()) for name in interfaces)
