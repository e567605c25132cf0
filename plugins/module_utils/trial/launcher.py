"""How the engine's process is started on the kernel that runs it."""

from __future__ import annotations

import subprocess

from ..cpu_lists import format_cpu_list
from ..order import EngineOrder


class Launcher:
    """As a plain child process."""

    def wrap(self, engine: EngineOrder, command: list[str]) -> list[str]:
        if engine["cpus"]:
            command = ["taskset", "--cpu-list", format_cpu_list(engine["cpus"]), *command]
        if engine["memory_mib"]:
            limit = f"--property=MemoryMax={engine['memory_mib']}M"
            command = ["systemd-run", "--scope", "--quiet", "--collect", limit, *command]
        return command

    def engine_pid(self, child: subprocess.Popen) -> int:
        return child.pid

    def runtime_pids(self, child: subprocess.Popen) -> list[int]:
        return []

    def status(self, child: subprocess.Popen) -> int:
        """The engine's exit status; negative for a signal."""
        return child.wait()
