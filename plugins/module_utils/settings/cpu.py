"""Settings of the whole kernel: frequency governor, C-states, irqbalance and swappiness."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, Sequence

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

    @classmethod
    def down_to(cls, cpu: str, deepest: int | str) -> list[int]:
        """Return the states up to a number, or those that wake within a time such as 80us."""
        if isinstance(deepest, int):
            return [state for state, __ in cls.switches(cpu) if state <= deepest]
        wake_us = {state: int(system.read(switch.with_name("latency")) or 0) for state, switch in cls.switches(cpu)}
        return [state for state in wake_us if wake_us[state] <= int(deepest.rstrip("us"))]


class Service(Knob):
    """A service that would undo our settings. Its `parts` are whether it is `running` and whether it is `enabled`."""

    def __init__(self, name: str, parts: Sequence[str], is_installed: bool) -> None:
        self.name, self.parts, self.is_installed = name, parts, is_installed

    def read(self) -> Settings:
        if not self.is_installed:
            return {}
        state = system.run("systemctl", "show", self.name, "--property", "ActiveState,UnitFileState").split()
        signs = {"running": "ActiveState=active", "enabled": "UnitFileState=enabled"}
        return {f"{self.name}.{part}": signs[part] in state for part in self.parts}

    def write(self, changes: Settings) -> None:
        verbs = {"running": ("stop", "start"), "enabled": ("disable", "enable")}
        for setting, on in changes.items():
            system.run("systemctl", verbs[setting.partition(".")[2]][on], self.name)


class Swappiness(Knob):
    _FILE = "/proc/sys/vm/swappiness"

    def read(self) -> Settings:
        return {"swappiness": int(system.path(self._FILE).read_text())}

    def write(self, changes: Settings) -> None:
        system.write(system.path(self._FILE), changes["swappiness"])


def wanted_kernel(options: Mapping[str, Any]) -> Subject:
    """Read the kernel's settings and give them the goal in a plan's `host`. Empty options restore them."""
    services = [
        # It would move pinned IRQs within seconds.
        Service("irqbalance", ("running", "enabled"), system.installed("irqbalance")),
        # Ubuntu 20.04's sets the governor at the very end of each boot.
        Service("ondemand", ("enabled",), system.path("/lib/systemd/system/ondemand.service").exists()),
    ]
    kernel = Subject("kernel", "host", [*services, Governors(), IdleStates(), Swappiness()])
    wanted: Settings = {}
    for setting in kernel.actual:
        option, __, part = setting.partition(".")
        value = options.get(option)
        if option == "cstates" and options.get("max_cstate") is not None:
            wanted[setting] = format_cpu_list(IdleStates.down_to(part, options["max_cstate"]))
        elif option == "ondemand" and options.get("governor"):
            wanted[setting] = False
        elif value is not None:
            wanted[setting] = value
    return kernel.want(
        wanted, optional=[setting for setting in wanted if option_of(setting) in ("governor", "cstates")]
    )
