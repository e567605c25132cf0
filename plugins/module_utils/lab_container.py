"""A system container of the embedded lab, with and without systemd as the machine's PID 1."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from .waiting import wait_until

CGROUPS = Path("/sys/fs/cgroup")
HIERARCHIES = [path for path in (CGROUPS, CGROUPS / "unified", CGROUPS / "systemd") if (path / "cgroup.procs").exists()]
PID_1_IS_SYSTEMD = Path("/run/systemd/system").is_dir()
DEADLINE_S = 30

# nspawn keeps its state in /run/systemd/nspawn, and exits with 133 when the container reboots.
SUPERVISOR = """
mkdir -p /run/systemd/nspawn && mount -t tmpfs tmpfs /run/systemd/nspawn || exit
export SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 SYSTEMD_NSPAWN_API_VFS_WRITABLE=network
while "$@"; [ $? = 133 ]; do :; done
"""


def boot_command(params: dict) -> list[str]:
    return [
        *("unshare", "--net", "--mount", "sh", "-c", SUPERVISOR, params["name"]),
        *("systemd-nspawn", "--boot", "--quiet", "--console=passive", "--register=no", "--keep-unit", "--settings=no"),
        *("--link-journal=no", "--resolv-conf=off", "--timezone=off", "--network-namespace-path=/proc/self/ns/net"),
        "--capability=CAP_NET_ADMIN,CAP_IPC_LOCK",
        # For Docker and the profilers.
        "--system-call-filter=@keyring bpf perf_event_open ptrace",
        f"--directory={params['root']}",
        f"--machine={params['name']}",
        f"--hostname={params['hostname']}",
        f"--bind={params['bind']}",
    ]


class Service:
    """The container as a transient systemd service."""

    def __init__(self, module: AnsibleModule, name: str) -> None:
        self.run = module.run_command
        self.unit = f"{name}.service"

    def pids(self) -> list[int]:
        pid = int(self.run(["systemctl", "show", "--value", "--property=MainPID", self.unit], check_rc=True)[1])
        return [pid] if pid else []

    def start(self, command: list[str]) -> None:
        service = ["systemd-run", "--collect", f"--unit={self.unit}", "--property=Delegate=yes"]
        service += ["--property=KillMode=mixed", "--property=TasksMax=infinity"]
        # systemd would expand the script's variables.
        self.run([*service, *(word.replace("$", "$$") for word in command)], check_rc=True, expand_user_and_vars=False)

    def stop(self) -> None:
        if self.pids():
            self.run(["systemctl", "stop", self.unit], check_rc=True)


class Cgroup:
    """The container as a plain process tree, held together by a cgroup."""

    def __init__(self, name: str) -> None:
        self.folders = [hierarchy / name for hierarchy in HIERARCHIES]

    def pids(self) -> list[int]:
        pids: set[int] = set()
        for folder in self.folders:
            # The container removes its own cgroups as it goes down.
            with contextlib.suppress(OSError):
                for members in folder.rglob("cgroup.procs"):
                    pids.update(map(int, members.read_text().split()))
        return sorted(pids - {0})

    def start(self, command: list[str]) -> None:
        def join() -> None:
            for folder in self.folders:
                folder.mkdir(exist_ok=True)
                (folder / "cgroup.procs").write_text("0")

        null = subprocess.DEVNULL
        subprocess.Popen(
            command, stdin=null, stdout=null, stderr=null, cwd="/", start_new_session=True, preexec_fn=join
        )

    def stop(self) -> None:
        if not wait_until(self._kill_and_remove, DEADLINE_S):
            raise TimeoutError(f"processes remain in {self.folders[0]}")

    def _kill_and_remove(self) -> bool:
        for pid in self.pids():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for folder in self.folders:
            for path, __, __ in os.walk(folder, topdown=False):
                with contextlib.suppress(OSError):
                    Path(path).rmdir()
        return not any(folder.exists() for folder in self.folders)


def supervisor(pids: list[int]) -> int | None:
    """The shell that loops over nspawn: it exists only once the namespaces do."""
    for pid in pids:
        with contextlib.suppress(OSError):
            if Path(f"/proc/{pid}/cmdline").read_text().startswith(f"sh\0-c\0{SUPERVISOR}"):
                return pid
    return None
