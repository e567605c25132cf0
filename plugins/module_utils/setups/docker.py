"""The engine in a container of a private Docker daemon."""

from __future__ import annotations

import contextlib
import signal
import subprocess
from pathlib import Path
from typing import Any

from ..order import EngineOrder
from ..settings import system
from ..trial import daemon
from ..trial.folders import CONFIGS, RULES, STATE, TRACES
from ..trial.launcher import Launcher
from ..trial.processes import register, stat_fields
from ..waiting import wait_until
from .bare import Bare

CONTAINER = "suribench"
SOCKET = f"unix://{daemon.FOLDER}/docker.sock"
DATA = STATE / "docker"
CLIENT = ["docker", f"--host={SOCKET}"]
EXEC_DEADLINE_S = 120


def start_daemon(deadline_s: float) -> None:
    daemon.prepare_folder()
    config = daemon.FOLDER / "daemon.json"
    config.write_text("{}")
    system.run("ip", "link", "add", daemon.BRIDGE, "type", "bridge")
    system.run("ip", "address", "add", daemon.BRIDGE_ADDRESS, "dev", daemon.BRIDGE)
    daemon.start(
        [
            *("dockerd", f"--config-file={config}", f"--host={SOCKET}", f"--data-root={DATA}", "--group=root"),
            *(f"--exec-root={daemon.FOLDER}/exec", f"--pidfile={daemon.FOLDER}/pid", "--log-level=warn"),
            f"--bridge={daemon.BRIDGE}",
            *("--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false"),
        ],
        # Where it sees no containerd, dockerd starts one of its own.
        ["Delegate=yes", "KillMode=mixed", "TemporaryFileSystem=/run/containerd"],
        deadline_s,
    )


class Exec(Launcher):
    """Runs the engine in a container that only sleeps until the trial's deadline, and then ends all in it."""

    def wrap(self, engine: EngineOrder, command: list[str]) -> list[str]:
        return [*CLIENT, "exec", CONTAINER, *command]

    def engine_pid(self, child: subprocess.Popen) -> int:
        wait_until(lambda: self._newcomer() or child.poll() is not None, EXEC_DEADLINE_S, interval=0.002)
        return self._newcomer() or child.pid

    def runtime_pids(self, child: subprocess.Popen) -> list[int]:
        return [*daemon.pids(), child.pid]

    def status(self, child: subprocess.Popen) -> int:
        status = child.wait()
        return 128 - status if 128 < status < 128 + signal.NSIG else status

    def find_container(self) -> None:
        self.sleeper = int(system.run(*CLIENT, "inspect", "--format={{.State.Pid}}", CONTAINER))
        register("receiver", "container", self.sleeper)

    def _newcomer(self) -> int | None:
        """The shim that is the container's parent also adopts what is started in it."""
        shim = stat_fields(f"/proc/{self.sleeper}/stat")[2]
        inside = Path(f"/proc/{self.sleeper}/ns/pid").stat().st_ino
        for listing in Path(f"/proc/{shim}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                for pid in map(int, listing.read_text().split()):
                    if pid != self.sleeper and Path(f"/proc/{pid}/ns/pid").stat().st_ino == inside:
                        return pid
        return None


class Docker(Bare):
    launcher = Exec()

    def prepare(self, deadline_s: float) -> dict[str, Any]:
        super().prepare(deadline_s)
        start_daemon(deadline_s)
        shared = [f"{folder}:{folder}:ro" for folder in (CONFIGS, RULES, TRACES) if folder.exists()]
        logs = str(self.folder.logs)
        return {"name": CONTAINER, "socket": SOCKET, "logs": logs, "volumes": [*shared, f"{logs}:{logs}"]}

    def start(self) -> bool:
        self.launcher.find_container()
        return super().start()
