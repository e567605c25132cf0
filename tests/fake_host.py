"""Hardware that the labs lack: a sysfs tree, and `ip` and `ethtool` that answer as each driver does."""

import json
import os
import shutil
import time
from dataclasses import dataclass

from ansible_collections.suribench.lab.plugins.module_utils.cpu_lists import format_cpu_list
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.host_info import read_host
from ansible_collections.suribench.lab.plugins.module_utils.kernel.packages import version
from ansible_collections.suribench.lab.plugins.module_utils.settings import system


@dataclass
class Driver:
    key_bytes: int
    table_size: int
    max_queues: int
    handler: str
    other_handlers: tuple = ()
    max_ring: int = 4096
    # The most queues that it spreads over, if that is fewer than it offers.
    max_spread: int | None = None


DRIVERS = {
    "ixgbe": Driver(40, 128, 63, "{name}-TxRx-{queue}", ("{name}",), max_spread=16),
    "i40e": Driver(52, 512, 128, "i40e-{name}-TxRx-{queue}", ("i40e-0000:03:00.0:fdir-TxRx-0",), max_spread=64),
    "ice": Driver(52, 2048, 64, "ice-{name}-TxRx-{queue}", ("ice-0000:03:00.0:misc",)),
    "mlx5_core": Driver(40, 256, 63, "mlx5_comp{queue}@pci:0000:03:00.0", ("mlx5_async0@pci:0000:03:00.0",)),
    "bnxt_en": Driver(40, 128, 32, "{name}-TxRx-{queue}", ("bnxt_qplib-creq@pci:0000:03:00.0",)),
    "igb": Driver(0, 128, 8, "{name}-TxRx-{queue}", ("{name}",)),
    "virtio_net": Driver(40, 128, 4, "virtio2-input.{queue}", ("virtio2-config", "virtio2-output.0"), max_ring=256),
    "veth": Driver(0, 0, 2, "", max_ring=0),
}
# Vendor, NUMA nodes, cores on each, threads on each core, GiB.
MACHINES = {
    "2 x E5-2697 v3": ("GenuineIntel", 2, 14, 2, 126),
    "E5-2680": ("GenuineIntel", 1, 8, 2, 63),
    "EPYC 7401": ("AuthenticAMD", 4, 6, 2, 63),
    "2 x Xeon 8380": ("GenuineIntel", 2, 40, 2, 252),
    "2 x EPYC 7763": ("AuthenticAMD", 2, 64, 2, 504),
    "2 vCPUs": ("AuthenticAMD", 1, 2, 1, 2),
    "3 vCPUs": ("GenuineIntel", 1, 3, 1, 2),
}
# The microseconds that a CPU takes to wake from each idle state, as in intel_idle. The default is Haswell's.
WAKE_US = {"E5-2680": (0, 2, 10, 80, 104), "2 x Xeon 8380": (0, 1, 4, 170)}
# On these, adaptive coalescing is a value of rx-usecs.
ADAPTIVE_USECS = {"ixgbe": 1, "igb": 3}
RDMA_DRIVER, RDMA_PROBE = "/sys/bus/auxiliary/drivers/irdma", "/sys/bus/auxiliary/drivers_probe"
RETRAINING_S = 0.02
FEATURES = {"rx": "rx-checksumming", "gro": "generic-receive-offload", "lro": "large-receive-offload"}
FEATURES |= {"rxvlan": "rx-vlan-offload", "rx-vlan-filter": "rx-vlan-filter", "ntuple": "ntuple-filters"}


def on(value):
    return "on" if value else "off"


def socket_of(queue, sockets):
    """Under cluster_qm, as skb_record_rx_queue and fanout_demux_qm have it. tests/vagrant shows it on a real kernel."""
    return (queue + 1) % sockets


class FakeNic:
    def __init__(self, host, name, driver, node):
        self.host, self.name, self.driver_name, self.driver = host, name, driver, DRIVERS[driver]
        self.first_irq = 100 * (len(host.nics) + 1)
        self.flags, self.mtu, self.xdp = {"UP", "MULTICAST"}, 1500, False
        self.features = {feature: feature != "ntuple" for feature in FEATURES}
        self.fixed, self.ignored = set(), set()
        self.pause = {"autoneg": True, "rx": True, "tx": True}
        # What ixgbe shows until its link is back, and when that will be.
        self.stale_pause, self.link_returns, self.has_cable = None, 0, True
        self.ring, self.adaptive, self.usecs = min(1024, self.driver.max_ring), True, ADAPTIVE_USECS.get(driver, 50)
        self.refused, self.statistics = set(), {}
        # Lines of `ethtool -x` on the hash's input, and whether the device itself steers by the key that is shown.
        self.transformation, self.steers = "", True
        self.qdisc, self.qdisc_handle = ("noqueue" if driver == "veth" else "fq_codel"), "0:"
        self.queue_qdiscs, self.nm_state = {}, "10 (unmanaged)"
        self.key = ":".join(f"{octet:02x}" for octet in range(self.driver.key_bytes))
        self.fields = {"tcp4": "sdfn", "udp4": "sd", "tcp6": "sdfn", "udp6": "sd"}
        self.table_by_hand = None
        self.pci = f"/sys/devices/pci/{name}"
        device = f"{self.pci}/virtio2" if driver == "virtio_net" else self.pci
        host.put(f"/sys/class/net/{name}/carrier", 1)
        host.put(f"/sys/class/net/{name}/ifindex", len(host.nics) + 2)
        host.put(f"/proc/sys/net/ipv6/conf/{name}/disable_ipv6", 0)
        if driver != "veth":
            host.put(f"{self.pci}/numa_node", node)
            host.put(f"{device}/uevent", "")
            host.put(f"/sys/bus/drivers/{driver}/uevent", "")
            system.path("/sys/class/net", name, "device").symlink_to(system.path(device))
            system.path(device, "driver").symlink_to(system.path("/sys/bus/drivers", driver))
        self.set_queues(min(self.driver.max_queues, host.cpu_count))

    def set_queues(self, count):
        """As a driver does, this makes the IRQs anew and forgets where they were pinned."""
        self.queues = count
        self.steers = self.driver_name != "virtio_net" or (self.host.since("6.12") and not self.table_by_hand)
        if self.has_random_key():
            self.key = os.urandom(self.driver.key_bytes).hex(":")
        for folder in (f"/sys/class/net/{self.name}/queues", f"{self.pci}/msi_irqs"):
            shutil.rmtree(system.path(folder), ignore_errors=True)
        for queue in range(count):
            self.host.put(f"/sys/class/net/{self.name}/queues/rx-{queue}/rps_cpus", 0)
        first = int(self.driver_name == "mlx5_core" and self.host.since("6.4") and not self.host.since("6.8"))
        handlers = [self.driver.handler.format(name=self.name, queue=first + queue) for queue in range(count)]
        if self.driver_name == "bnxt_en" and not self.host.since("6.12"):
            handlers = [handler[:17] for handler in handlers]
        handlers += [handler.format(name=self.name) for handler in self.driver.other_handlers]
        for irq, handler in enumerate(filter(None, handlers), self.first_irq):
            self.host.put(f"{self.pci}/msi_irqs/{irq}", "msix")
            self.host.put(f"/sys/kernel/irq/{irq}/actions", handler)
            self.host.put(f"/sys/kernel/irq/{irq}/hwirq", irq - self.first_irq)
            self.host.put(f"/proc/irq/{irq}/smp_affinity_list", f"0-{self.host.cpu_count - 1}")

    def has_random_key(self):
        return self.driver_name == "bnxt_en" and not self.host.since("6.9")

    def bind_rdma(self):
        self.host.put(f"{RDMA_DRIVER}/unbind", "")
        self.host.put(f"{self.pci}/ice.roce.0/uevent", "")
        self.rdma_link().symlink_to(system.path(RDMA_DRIVER))

    def rdma_link(self):
        return system.path(self.pci, "ice.roce.0/driver")

    def retrain(self):
        if self.stale_pause and self.has_cable and "UP" in self.flags and time.monotonic() > self.link_returns:
            self.stale_pause = None
            self.host.put(f"/sys/class/net/{self.name}/carrier", 1)

    def qdiscs(self):
        if (self.qdisc_handle != "0:" and self.qdisc != "mq") or self.qdisc == "noqueue" or self.queues == 1:
            return f"qdisc {self.qdisc} {self.qdisc_handle} root refcnt 2\n"
        parents = [f"{self.qdisc_handle.lstrip('0')}{queue + 1:x}" for queue in range(self.queues)]
        return f"qdisc mq {self.qdisc_handle} root\n" + "".join(
            f"qdisc {self.queue_qdiscs.get(parent, 'fq_codel')} 0: parent {parent} limit 10240p\n" for parent in parents
        )

    def affinity_file(self, queue):
        return system.path("/proc/irq", self.first_irq + queue, "smp_affinity_list")

    def affinities(self):
        return [self.affinity_file(queue).read_text().strip() for queue in range(self.queues)]

    def spread(self):
        return self.table_by_hand or min(self.queues, self.driver.max_spread or self.queues)

    def set_link(self, words):
        words = iter(words)
        for word in words:
            if word == "mtu":
                self.mtu = int(next(words))
                continue
            flag = {"up": "UP", "down": "UP", "arp": "NOARP"}.get(word, word.upper())
            raised = word == "up" if flag == "UP" else (next(words) == "on") != (word == "arp")
            self.flags = self.flags | {flag} if raised else self.flags - {flag}

    def show(self, flag, words):
        if self.driver_name == "veth" and flag not in ("-i", "-k", "-l"):
            raise HostError("Operation not supported")
        limits = "Pre-set maximums:\n{}\nCurrent hardware settings:\n{}\n"
        table = [entry % self.spread() for entry in range(self.driver.table_size)]
        rows = [f"{at:5}: " + " ".join(f"{q:5}" for q in table[at : at + 8]) for at in range(0, len(table), 8)]
        ports = "L4 bytes 0 & 1 [TCP/UDP src port]\nL4 bytes 2 & 3 [TCP/UDP dst port]\n"
        adaptive = "n/a" if self.driver_name in ADAPTIVE_USECS else on(self.adaptive)
        stats_block = 1000000 if self.driver_name == "bnxt_en" else "n/a"
        key = self.key
        if self.driver_name == "bnxt_en" and "UP" not in self.flags:
            key = bytes(self.driver.key_bytes).hex(":")
        return {
            "-S": "NIC statistics:\n" + "".join(f"     {key}: {count}\n" for key, count in self.statistics.items()),
            "-i": f"driver: {self.driver_name}\nfirmware-version: 1.0\nbus-info: 0000:03:00.0\n",
            "-k": "".join(
                f"{FEATURES[feature]}: {on(state)}{' [fixed]' * (feature in self.fixed)}\n"
                for feature, state in self.features.items()
            ),
            "-a": "Autonegotiate:\t{}\nRX:\t\t{}\nTX:\t\t{}\n".format(
                *map(on, (self.stale_pause or self.pause).values())
            ),
            "-l": limits.format(*(f"RX:\t\tn/a\nCombined:\t{n}" for n in (self.driver.max_queues, self.queues))),
            "-g": limits.format(*(f"RX:\t\t{n}\nRX Mini:\t0" for n in (self.driver.max_ring, self.ring))),
            "-c": f"Adaptive RX: {adaptive}  TX: off\nstats-block-usecs: {stats_block}\n"
            f"rx-usecs: {self.usecs}\nrx-usecs-irq: 0\n",
            "-x": "\n".join(
                [*rows, "RSS hash key:", key or "Operation not supported", "RSS hash function:", "  toeplitz: on"]
            )
            + f"\n{self.transformation}",
            "-n": "IP SA\nIP DA\n" + ports * (self.fields.get(words[-1] if words else "") == "sdfn"),
        }[flag]

    def change(self, flag, words):
        values = dict(zip(words[::2], words[1::2], strict=False))
        if flag in self.ignored:
            return
        if self.refused & {flag, *values}:
            raise HostError("Operation not supported")
        if flag == "-K":
            assert not self.fixed & values.keys()
            self.features.update({k: v == "on" for k, v in values.items()})
        elif flag == "-A":
            self.change_pause({k: v == "on" for k, v in values.items()})
        elif flag == "-L":
            if self.rdma_link().exists():
                raise HostError("Device or resource busy")
            if (self.table_by_hand or 0) > int(values["combined"]) or self.xdp:
                raise HostError("Invalid argument")
            self.set_queues(int(values["combined"]))
        elif flag == "-G":
            self.ring = int(values["rx"])
        elif flag == "-C":
            self.change_coalescing(values)
        elif flag == "-N":
            self.fields[words[1]] = words[2]
        elif words == ["default"]:
            self.table_by_hand = None
        else:
            if len(values.get("hkey", self.key)) != len(self.key):
                raise HostError("Key has the wrong length")
            if "hkey" in values and self.has_random_key():
                raise HostError("Operation not supported")
            self.key, self.steers = values.get("hkey", self.key), True
            self.table_by_hand = int(values["equal"]) if "equal" in values else self.table_by_hand

    def change_pause(self, values):
        if self.driver_name in ("i40e", "ice") and values.get("autoneg") not in (None, self.pause["autoneg"]):
            raise HostError("Operation not supported")
        if self.driver_name == "ixgbe":
            self.stale_pause = {**(self.stale_pause or self.pause), "autoneg": {**self.pause, **values}["autoneg"]}
            self.link_returns = time.monotonic() + RETRAINING_S
            self.host.put(f"/sys/class/net/{self.name}/carrier", 0)
        self.pause.update(values)

    def change_coalescing(self, values):
        if self.driver_name in ADAPTIVE_USECS and "adaptive-rx" in values:
            raise HostError("Operation not supported")
        if "rx-usecs" in values and self.adaptive and self.driver_name in ("i40e", "ice"):
            raise HostError("Invalid argument")
        self.usecs = int(values.get("rx-usecs", self.usecs))
        was_adaptive, self.adaptive = self.adaptive, values.get("adaptive-rx", on(self.adaptive)) == "on"
        if self.driver_name in ADAPTIVE_USECS:
            self.adaptive = self.usecs == ADAPTIVE_USECS[self.driver_name]
        elif self.driver_name == "mlx5_core" and (self.adaptive or was_adaptive):
            self.usecs = 50


class FakeHost:
    def __init__(self, machine, kernel="6.12.0"):
        vendor, nodes, cores, threads, gib = MACHINES[machine]
        self.cpu_count = nodes * cores * threads
        self.nics, self.changes, self.kernel = {}, [], kernel
        self.container, self.programs = False, {"ethtool", "irqbalance"}
        self.irqbalance = {"ActiveState": "active", "UnitFileState": "enabled"}
        self.services = {"irqbalance": self.irqbalance}
        self.put("/proc/cpuinfo", f"vendor_id\t: {vendor}\nmodel name\t: {machine}")
        self.put("/proc/meminfo", f"MemTotal: {gib << 20} kB")
        self.put("/proc/cmdline", "root=/dev/sda1")
        self.put("/proc/sys/kernel/osrelease", kernel)
        self.put("/proc/sys/vm/swappiness", 60)
        self.put("/proc/self/status", "CapEff:\t000001ffffffffff")
        self.put("/proc/self/limits", "Max locked memory 8388608 8388608 bytes")
        folder = "/sys/devices/system/cpu"
        for state in ("online", "possible"):
            self.put(f"{folder}/{state}", f"0-{self.cpu_count - 1}")
        for cpu in range(self.cpu_count):
            core = cpu % (nodes * cores)
            self.put(f"{folder}/cpu{cpu}/node{core // cores}/uevent", "")
            siblings = range(core, self.cpu_count, nodes * cores)
            self.put(f"{folder}/cpu{cpu}/topology/thread_siblings_list", format_cpu_list(siblings))
            self.put(f"{folder}/cpu{cpu}/topology/physical_package_id", core // cores * machine.startswith("2 x"))
            if "vCPU" not in machine:
                self.put(f"{folder}/cpufreq/policy{cpu}/scaling_governor", "powersave")
                self.put(f"{folder}/cpu{cpu}/cpufreq/scaling_available_governors", "performance powersave")
                for state, wake_us in enumerate(WAKE_US.get(machine, (0, 2, 10, 33, 133))):
                    self.put(f"{folder}/cpu{cpu}/cpuidle/state{state}/latency", wake_us)
                    self.put(f"{folder}/cpu{cpu}/cpuidle/state{state}/disable", 0)

    @staticmethod
    def put(name, value):
        system.path(name).parent.mkdir(parents=True, exist_ok=True)
        system.path(name).write_text(f"{value}\n")

    def since(self, release):
        return version(self.kernel) >= version(release)

    def write(self, file, value, write=system.write):
        """For system.write: these files act."""
        if file.resolve() not in (system.path(RDMA_DRIVER, "unbind"), system.path(RDMA_PROBE)):
            return write(file, value)
        (nic,) = (nic for nic in self.nics.values() if system.path(nic.pci, value).exists())
        return nic.rdma_link().unlink() if file.name == "unbind" else nic.bind_rdma()

    def read(self, file, read=system.read):
        """For system.read: a link comes back by itself."""
        for nic in self.nics.values():
            nic.retrain()
        return read(file)

    def add_nic(self, name, driver, node=0):
        self.nics[name] = FakeNic(self, name, driver, node)
        return self.nics[name]

    def describe(self):
        return read_host(list(self.nics))

    def run(self, *command):
        for nic in self.nics.values():
            nic.retrain()
        match [str(word) for word in command]:
            case ["ip", "-json", "link", "show", "dev", name]:
                nic = self.nics[name]
                return json.dumps([{"flags": sorted(nic.flags), "mtu": nic.mtu, "xdp": {"mode": int(nic.xdp)}}])
            case ["ip", "-json", *_] | ["ss", *_] | ["systemctl", "daemon-reload"]:
                return ""
            case ["ethtool", *_] if "ethtool" not in self.programs:
                raise HostError("ethtool is not installed")
            case ["ethtool", flag, name, *words] if flag.islower() or flag == "-S":
                return self.nics[name].show(flag, words)
            case ["systemd-detect-virt", "--vm"]:
                return ""
            case ["systemd-detect-virt", "--container"]:
                return "systemd-nspawn" * self.container
            case ["systemctl", "show", service, *_]:
                return "\n".join(f"{key}={value}" for key, value in self.services.get(service, {}).items())
            case ["systemctl", "is-active", service]:
                return "active\n" * (self.services.get(service, {}).get("ActiveState") == "active")
            case ["systemctl", "start" | "stop" as verb, service]:
                self.services[service]["ActiveState"] = "active" if verb == "start" else "inactive"
            case ["systemctl", verb, service]:
                self.services[service]["UnitFileState"] = f"{verb}d"
            case ["nmcli", *_, name]:
                return self.nics[name].nm_state
            case ["tc", "qdisc", "show", "dev", name]:
                return self.nics[name].qdiscs()
            case ["tc", "qdisc", "replace", "dev", name, "root", "handle", handle, kind]:
                self.nics[name].qdisc, self.nics[name].qdisc_handle = kind, handle
            case ["tc", "qdisc", "replace", "dev", name, "parent", parent, kind]:
                assert self.nics[name].qdisc == "mq" and parent.startswith(self.nics[name].qdisc_handle)
                self.nics[name].queue_qdiscs[parent] = kind
            case ["tc", "qdisc", "delete", "dev", name, "root"]:
                nic = self.nics[name]
                nic.qdisc, nic.qdisc_handle, nic.queue_qdiscs = "fq_codel", "0:", {}
            case ["ip", "link", "set", "dev", name, *words]:
                self.nics[name].set_link(words)
            case ["ethtool", flag, name, *words]:
                self.nics[name].change(flag, words)
            case _:
                raise AssertionError(command)
        self.changes.append(command)
        return ""
