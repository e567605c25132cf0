"""The counters of frames that reached a host, and of those it lost before capture."""

from __future__ import annotations

import re
import time

from ..settings import ethtool, link, system

COMMON = ("rx_packets", "tx_packets", "rx_dropped", "rx_missed_errors", "rx_errors", "rx_nohandler")
# Losses that a driver shows in `ethtool -S` alone.
BY_DRIVER = {
    "ixgbe": ("rx_no_dma_resources",),
    "igb": ("rx_fifo_errors",),
    "mlx5_core": ("rx_discards_phy",),
    # One counter, which Linux 6.7 renamed.
    "i40e": ("port.rx_dropped", "port.rx_discards"),
    "bnxt_en": ("rx_stat_discard",),
}
# Once a card has written its counters, bnxt takes up to a second to add them up.
_ADDING_UP_S = 1.25


def read_counters(interfaces: list[str]) -> dict[str, int]:
    """Raw values, by `INTERFACE/COUNTER`."""
    softnet = system.path("/proc/net/softnet_stat").read_text().splitlines()
    counters = {"softnet/dropped": sum(int(line.split()[1], 16) for line in softnet)}
    for name in interfaces:
        # This comes first, since it makes drivers such as ixgbe and i40e refresh the counters that sysfs shows.
        lines = re.findall(r"^\s*([\w.-]+): (\d+)$", system.ask("ethtool", "-S", name), re.MULTILINE)
        listed, driver = {key: int(count) for key, count in lines}, link.driver(name) or ""
        own = {key: listed[key] for key in BY_DRIVER.get(driver, ()) if key in listed}
        own.update({key: _statistic(name, key) for key in COMMON})
        if by_nic := _dropped_by_nic(driver, listed, own):
            own.update(rx_dropped=own["rx_dropped"] - by_nic, rx_dropped_by_nic=by_nic)
        counters.update({f"{name}/{key}": count for key, count in own.items()})
    return counters


def _dropped_by_nic(driver: str, listed: dict[str, int], common: dict[str, int]) -> int:
    """The part of rx_dropped that never counted as received. The kernel's own part did."""
    if driver == "mlx5_core":
        # Newer kernels have moved these to rx_missed_errors.
        return max(0, listed.get("rx_out_of_buffer", 0) - common["rx_missed_errors"])
    return listed.get("rx_dropped", 0) if driver in ("i40e", "ice") else 0


def counters_lag_s(interfaces: list[str]) -> float:
    """How old the counters can be. Most drivers fetch them when asked, and virtual NICs count as they go."""
    cards = [ethtool.Coalescing(name) for name in interfaces if link.driver(name) not in (None, "virtio_net")]
    for card in cards:
        card.read()
    return max((card.counters_period_s + _ADDING_UP_S for card in cards if card.counters_period_s), default=0)


def await_counters(interfaces: list[str]) -> None:
    """Return once the counters hold every frame so far."""
    time.sleep(counters_lag_s(interfaces))


def frames_transmitted(interfaces: list[str]) -> int:
    return sum(count for name, count in read_counters(interfaces).items() if name.endswith("/tx_packets"))


def counts_xdp_drops_as_dropped(interface: str) -> bool:
    """In driver mode, virtio-net books each frame that XDP takes out under rx_dropped."""
    return link.driver(interface) == "virtio_net"


def packets_received(interfaces: list[str]) -> int:
    return sum(_statistic(name, "rx_packets") for name in interfaces)


def _statistic(interface: str, key: str) -> int:
    return int(system.path("/sys/class/net", interface, "statistics", key).read_text())
