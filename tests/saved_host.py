"""The simulated host, built from a file that `playbooks/check.yml -e save=FILE` has written.

A NIC answers in the saved words until it is changed. It then behaves as its row in DRIVERS, within the saved limits.
"""

import json
import re
import shutil
from dataclasses import replace
from unittest.mock import patch

from ansible_collections.suribench.lab.plugins.module_utils import host_info
from ansible_collections.suribench.lab.plugins.module_utils.cpu_lists import format_cpu_list
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.kernel import grub
from ansible_collections.suribench.lab.plugins.module_utils.settings import ethtool, system
from ansible_collections.suribench.lab.plugins.module_utils.settings.cpu import CPUS
from ansible_collections.suribench.lab.plugins.module_utils.settings.knob import ORIGINALS
from ansible_collections.suribench.lab.plugins.plugin_utils.check.anonymous import FORMAT
from fake_host import DRIVERS, Driver, FakeHost, FakeNic

# Each flag, with the setting that tells whether it is raised, and by which value.
FLAGS = {
    "UP": ("up", True),
    "PROMISC": ("promiscuous", True),
    "NOARP": ("quiet.arp", False),
    "MULTICAST": ("quiet.multicast", True),
}
# Above the IRQs of any real host, so that new queues take no number of another NIC's.
FREE_IRQS = 100_000


def load(file, side="receiver"):
    """What the file has of each host of that side."""
    saved = json.loads(file.read_text())
    assert saved["format"] == FORMAT
    return [host for host in saved["hosts"] if host["side"] == side]


def simulate(saved, root, monkeypatch):
    """Put a host from `load` in the place of this one, with its files in an empty folder. It has ethtool."""
    monkeypatch.setattr(system, "ROOT", root)
    host = SavedHost(saved["host"])
    for name in ("run", "read", "write"):
        monkeypatch.setattr(system, name, getattr(host, name))
    monkeypatch.setattr(system, "installed", lambda program: program in host.programs)
    # No file can answer that ioctl.
    monkeypatch.setattr(host_info, "_kvm_works", lambda: saved["host"]["kvm"])
    for facts in saved["host"]["nics"]:
        host.nics[facts["name"]] = SavedNic(host, facts, saved["raw"][facts["name"]])
    for nic in host.nics.values():
        nic.put_irqs()
    return host


def parts(settings, *options):
    return {name.partition(".")[2]: value for name, value in settings.items() if name.partition(".")[0] in options}


class SavedHost(FakeHost):
    def __init__(self, facts):
        super().__init__("2 vCPUs")
        self.facts, self.kernel, self.cpu_count = facts, facts["kernel"], len(facts["cpus"])
        self.programs = {"ethtool", *(["tcpreplay"] if facts["tcpreplay"] else [])}
        self._put_cpus()
        self._put_system()

    def _put_cpus(self):
        facts, online = self.facts, [cpu["id"] for cpu in self.facts["cpus"]]
        shutil.rmtree(system.path(CPUS))
        self.put(f"{CPUS}/online", format_cpu_list(online))
        self.put(f"{CPUS}/possible", f"0-{facts.get('possible_cpus', max(online) + 1) - 1}")
        if "kernel_max_cpus" in facts:
            self.put(f"{CPUS}/kernel_max", facts["kernel_max_cpus"] - 1)
        for cpu in facts["cpus"]:
            folder = f"{CPUS}/cpu{cpu['id']}"
            self.put(f"{folder}/node{cpu['node']}/uevent", "")
            self.put(f"{folder}/topology/thread_siblings_list", format_cpu_list(cpu["siblings"]))
            self.put(f"{folder}/topology/physical_package_id", cpu.get("package", 0))
            if facts["governors"]:
                self.put(f"{folder}/cpufreq/scaling_available_governors", " ".join(facts["governors"]))
                self.put(f"{CPUS}/cpufreq/policy{cpu['id']}/scaling_governor", facts["governors"][-1])
            for state in range(facts["idle_states"]):
                self.put(f"{folder}/cpuidle/state{state}/disable", 0)
        for weakness, mitigation in facts["mitigations"].items():
            self.put(f"{CPUS}/vulnerabilities/{weakness}", mitigation)

    def _put_system(self):
        facts, virtual = self.facts, self.facts["virtualization"]
        cpu = {"vendor_id": facts["vendor"], "model name": facts["model"], "flags": " ".join(virtual["cpu_flags"])}
        cpu["vmx flags"] = " ".join(virtual["vmx_flags"])
        files = {
            "/proc/cpuinfo": "\n".join(f"{label}\t: {value}" for label, value in cpu.items()),
            "/proc/meminfo": f"MemTotal: {facts['memory_mib'] << 10} kB",
            "/proc/cmdline": " ".join(facts["kernel_args"]),
            "/proc/stat": "btime 1" if facts["booted_at"] else "",
            "/proc/sys/kernel/osrelease": facts["kernel"],
            "/proc/self/status": f"CapEff:\t{'1ffffffffff' if facts['can_load_bpf'] else '0'}",
            "/etc/machine-id": facts["machine_id"],
            "/etc/os-release": f'PRETTY_NAME="{facts["os"]}"' if facts["os"] else "",
            "/sys/class/dmi/id/product_name": facts["product"],
            "/sys/devices/system/clocksource/clocksource0/current_clocksource": virtual["clock_source"] or "",
            "/sys/fs/cgroup/cgroup.controllers": " ".join(facts["cgroup_controllers"]),
            **{f"/boot/vmlinuz-{release}": "" for release in facts["installed_kernels"]},
            **({grub.MENU: ""} if facts["grub"] else {}),
            **({"/sys/fs/cgroup/memory/memory.swappiness": 60} if facts["cgroup_swappiness"] else {}),
        }
        for name, text in files.items():
            self.put(name, text)

    def run(self, *command):
        virtual = self.facts["virtualization"]
        match command:
            case ["systemd-detect-virt", kind]:
                return virtual["hypervisor" if kind == "--vm" else "container"] or ""
            case ["grub-probe", *_]:
                return "" if self.facts["grub_boots_once"] else "lvm"
            case ["sh", "-c", "tcpreplay --version 2>&1"]:
                return f"tcpreplay version: {self.facts['tcpreplay']}"
        return super().run(*command)


class SavedNic(FakeNic):
    def __init__(self, host, facts, raw):
        self.facts, self.raw, settings = facts, raw, facts["settings"]
        self.saved = {query: "".join(f"{line}\n" for line in lines) for query, lines in raw["ethtool"].items()}
        with patch.dict(DRIVERS, {facts["driver"]: self._driver()}):
            super().__init__(host, facts["name"], facts["driver"], -1 if facts["node"] is None else facts["node"])
        self.first_irq = FREE_IRQS * (len(host.nics) + 1)
        self.counts = parts(settings, "queues")
        self.set_queues(self.counts.get("combined") or self.counts.get("rx") or 1)
        self.flags = {flag for flag, (setting, raised) in FLAGS.items() if settings[setting] == raised}
        self.mtu, self.key, self.ring = facts["mtu"], settings.get("rss_key", ""), settings.get("ring.rx", 0)
        self.features, self.fields = parts(settings, "offloads", "steering"), parts(settings, "hash_fields")
        self.pause |= parts(settings, "pause")
        self.adaptive = settings.get("coalescing.adaptive-rx", False)
        self.usecs = settings.get("coalescing.rx-usecs", 0)
        self.transformation = "".join(re.findall(r".*symmetric-.*\n", self.saved["-x"]))
        features = ethtool.Features(self.name)
        with patch.object(system, "run", return_value=self.saved["-k"]):
            features.read()
        self.fixed = {setting.partition(".")[2] for setting in features.fixed}
        self.unchanged = {query: self._modelled(query[:2], query.split()[1:]) for query in self.saved}
        self._put_files()

    def _driver(self):
        facts, abilities = self.facts, self.facts["abilities"]
        # An unknown driver that was down has shown no name of a handler, and gets Intel's.
        handler = "{name}-TxRx-{queue}"
        if facts["queue_irqs"]:
            first = self.raw["irq_handlers"][str(facts["queue_irqs"][0])].replace(facts["name"], "{name}")
            handler = re.sub(r"0$", "{queue}", first)
        return replace(
            DRIVERS.get(facts["driver"]) or Driver(0, 0, 0, handler if abilities["irqs"] else ""),
            key_bytes=len(facts["settings"].get("rss_key", "").replace(":", "")) // 2,
            table_size=abilities["rss_table_size"],
            max_queues=abilities["max_queues"],
            max_ring=abilities["max_ring"],
        )

    def _put_files(self):
        facts, put = self.facts, self.host.put
        put(f"/sys/class/net/{self.name}/carrier", int(facts["carrier"]))
        put(f"/sys/class/net/{self.name}/speed", facts["speed"] or -1)
        ipv6 = f"/proc/sys/net/ipv6/conf/{self.name}/disable_ipv6"
        put(ipv6, int(not facts["settings"].get("quiet.ipv6")))
        if "quiet.ipv6" not in facts["settings"]:
            system.path(ipv6).unlink()
        if "rdma" in facts["settings"]:
            self.bind_rdma()
            if not facts["settings"]["rdma"]:
                self.rdma_link().unlink()
        if facts["originals"]:
            put(f"{ORIGINALS}/nic-{self.name}.json", json.dumps({"originals": facts["originals"], "refused": {}}))

    def put_irqs(self):
        """Replace the driver's usual queues and IRQs with the saved ones."""
        for folder in (f"/sys/class/net/{self.name}/queues", f"{self.pci}/msi_irqs"):
            shutil.rmtree(system.path(folder), ignore_errors=True)
        for queue in range(self.raw["receive_queues"]):
            self.host.put(f"/sys/class/net/{self.name}/queues/rx-{queue}/rps_cpus", 0)
        for irq, handler in self.raw["irq_handlers"].items():
            self.host.put(f"{self.pci}/msi_irqs/{irq}", "msix")
            self.host.put(f"/sys/kernel/irq/{irq}/actions", handler)
            self.host.put(f"/sys/kernel/irq/{irq}/hwirq", irq)
            self.host.put(f"/proc/irq/{irq}/smp_affinity_list", f"0-{self.host.cpu_count - 1}")

    def set_link(self, words):
        was_down = "UP" not in self.flags
        super().set_link(words)
        if was_down and "UP" in self.flags:
            self.host.put(f"/sys/class/net/{self.name}/carrier", 1)
            # Most drivers request their IRQs only now.
            if not self.facts["queue_irqs"]:
                self.set_queues(self.queues)

    def show(self, flag, words):
        query = " ".join([flag, *words])
        if flag == "-i":
            about = {"driver": "driver", "firmware-version": "firmware", "bus-info": "bus"}
            return "".join(f"{label}: {self.facts[key] or ''}\n" for label, key in about.items())
        if query not in self.saved:
            return super().show(flag, words)
        if not self.saved[query]:
            raise HostError("Operation not supported")
        now = self._modelled(flag, words)
        return self.saved[query] if now == self.unchanged[query] else now

    def _modelled(self, flag, words):
        """A real NIC has more features than FakeNic, and may count its two kinds of queue apart."""
        if flag == "-k":
            return "".join(
                f"{feature}: {'on' if state else 'off'}{' [fixed]' * (feature in self.fixed)}\n"
                for feature, state in self.features.items()
            )
        if flag == "-l":
            limits = "".join(f"{kind}:\t{self.driver.max_queues}\n" for kind in self.counts)
            values = "".join(f"{kind}:\t{count}\n" for kind, count in self.counts.items())
            return f"{limits}Current hardware settings:\n{values}"
        if not self.saved[" ".join([flag, *words])]:
            return ""
        with patch.object(self, "features", {}):
            text = super().show(flag, words)
        has_switch = "coalescing.adaptive-rx" in self.facts["settings"]
        return text if has_switch else re.sub("Adaptive RX: (on|off)", "Adaptive RX: n/a", text)

    def change(self, flag, words):
        if flag != "-L":
            return super().change(flag, words)
        counts = self.counts | dict(zip(words[::2], map(int, words[1::2]), strict=True))
        super().change(flag, ["combined", counts.get("combined") or counts["rx"]])
        self.counts = counts
        return None
