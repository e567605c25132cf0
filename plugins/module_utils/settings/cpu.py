"""Settings of the whole kernel: frequency governor, C-states, irqbalance and swappiness."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping

from ..cpu_lists import format_cpu_list, parse_cpu_list
from . import system
from .knob import Knob, Settings, Subject, option_of

CPUS = "/sys/devices/system/cpu"


def possible_count() -> int:
    return len(parse_cpu_list(system.path(CPUS, "possible").read_text()))


class Governors(Knob):
    def read(self) -> Settings:
        files = system.path(CPUS, "cpufreq").glob("policy*/scaling_governor")
        return {f"governor.{file.parent.name}": value for file in sorted(files) if (value := system.read(file))}

    def write(self, changes: Settings) -> None:
        for setting, governor in changes.items():
            system.write(system.path(CPUS, "cpufreq", setting.partition(".")[2], "scaling_governor"), governor)


class IdleStates(Knob):
    """The idle states that each CPU may enter, as a list such as 0-3. Unlike a kernel argument, it needs no reboot."""

    def read(self) -> Settings:
        settings = {}
        for folder in sorted(system.path(CPUS).glob("cpu[0-9]*/cpuidle")):
            allowed = [state for state, switch in self.switches(folder.parent.name) if system.read(switch) == "0"]
            settings[f"cstates.{folder.parent.name}"] = format_cpu_list(allowed)
        return settings

    def write(self, changes: Settings) -> None:
        for setting, allowed in changes.items():
            for state, switch in self.switches(setting.partition(".")[2]):
                system.write(switch, int(state not in parse_cpu_list(allowed)))

    @staticmethod
    def switches(cpu: str) -> list[tuple[int, Path]]:
        files = system.path(CPUS, cpu, "cpuidle").glob("state*/disable")
        return [(int(file.parent.name[len("state") :]), file) for file in files]


class Irqbalance(Knob):
    """Whether irqbalance runs. It would move pinned IRQs within seconds."""

    def read(self) -> Settings:
        if not system.installed("irqbalance"):
            return {}
        state = system.run("systemctl", "show", "irqbalance", "--property", "ActiveState,UnitFileState").split()
        return {
            "irqbalance.running": "ActiveState=active" in state,
            "irqbalance.enabled": "UnitFileState=enabled" in state,
        }

    def write(self, changes: Settings) -> None:
        verbs = {"irqbalance.running": ("stop", "start"), "irqbalance.enabled": ("disable", "enable")}
        for setting, on in changes.items():
            system.run("systemctl", verbs[setting][on], "irqbalance")


class Swappiness(Knob):
    _FILE = "/proc/sys/vm/swappiness"

    def read(self) -> Settings:
        return {"swappiness": int(system.path(self._FILE).read_text())}

    def write(self, changes: Settings) -> None:
        system.write(system.path(self._FILE), changes["swappiness"])


def wanted_kernel(options: Mapping[str, Any]) -> Subject:
    """Read the kernel's settings and give them the goal in a plan's `host`. Empty options restore them."""
    kernel = Subject("kernel", "host", [Irqbalance(), Governors(), IdleStates(), Swappiness()])
    wanted: Settings = {}
    for setting in kernel.actual:
        option, __, part = setting.partition(".")
        value = options.get(option)
        if option == "cstates" and options.get("max_cstate") is not None:
            states = [state for state, __ in IdleStates.switches(part) if state <= options["max_cstate"]]
            wanted[setting] = format_cpu_list(states)
        elif value is not None:
            wanted[setting] = value
    return kernel.want(
        wanted, optional=[setting for setting in wanted if option_of(setting) in ("governor", "cstates")]
    )
