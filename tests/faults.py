"""Faults to put into a running sweep on the embedded lab. Each is mended when its block ends."""

import contextlib
import os
import signal
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from labs import PLAYBOOK, Lab, wait_for

HOST_DISK, DISK_MIB = "/var/lib/suribench", 400


@dataclass
class Scene:
    lab: Lab
    # The results are below it.
    folder: Path
    # For how long a passing fault lasts. Others last until the sweep has ended.
    seconds: float | None
    sweep: subprocess.Popen = None


class Fault:
    def __init__(self, scene):
        self.scene, self.lab = scene, scene.lab

    def __enter__(self):
        return self

    def __exit__(self, *__):
        self.mend()

    def strike(self):
        raise NotImplementedError

    def mend(self):
        pass


class ControllerKilled(Fault):
    """Its task of the moment runs on."""

    def strike(self):
        self.scene.sweep.kill()


class ControllerInterrupted(Fault):
    def strike(self):
        os.killpg(self.scene.sweep.pid, signal.SIGINT)


class Signalled(Fault):
    def __init__(self, host, process, name, scene):
        super().__init__(scene)
        self.host, self.process, self.name = host, process, name

    def strike(self):
        pids = f"$(ls /run/suribench | grep {self.host}.{self.process} | cut -d. -f3)"
        script = f"for _ in $(seq 2000); do pids={pids}; kill -{self.name} $pids && hit=1 && break; sleep 0.02; done\n"
        if self.scene.seconds and self.name == "STOP":
            script += f"sleep {self.scene.seconds}; kill -CONT $pids\n"
        assert self.lab.ssh(self.host, script + "echo $hit") == "1"


class OnHost(Fault):
    def __init__(self, host, scene):
        super().__init__(scene)
        self.host = host

    def await_host(self, script="true"):
        wait_for(lambda: self.lab.ssh(self.host, f"{script} && echo up", check=False) == "up")


class SshCut(OnHost):
    def strike(self):
        self.lab.ssh(self.host, "mv /run/lab/ssh.sock /run/lab/cut; systemctl stop lab-ssh.service", check=False)
        assert (self.lab.access / self.host / "cut").exists()

    def mend(self):
        with contextlib.suppress(FileNotFoundError):
            (self.lab.access / self.host / "cut").rename(self.lab.access / self.host / "ssh.sock")
        self.await_host()


class Restart(OnHost):
    def strike(self):
        self.lab.ssh(self.host, "touch /run/last-boot; systemctl reboot --force", check=False)

    def mend(self):
        self.await_host("test ! -e /run/last-boot")


class CableDown(OnHost):
    def strike(self):
        self.lab.ssh(self.host, f"ip link set {self.interface} down")

    def mend(self):
        self.lab.ssh(self.host, f"ip link set {self.interface} up")

    @property
    def interface(self):
        return {"receiver": "rx0", "sender": "tx0"}[self.host]


class HostDiskFull(OnHost):
    def __enter__(self):
        self.lab.ssh(
            self.host, f"mkdir -p {HOST_DISK} && mount -t tmpfs -o size={DISK_MIB}m,mode=755 small {HOST_DISK}"
        )
        return self

    def __exit__(self, *__):
        self.lab.ssh(self.host, f"umount --lazy {HOST_DISK}")

    def strike(self):
        assert "No space" in self.lab.ssh(self.host, f"cat /dev/zero 2>&1 >{HOST_DISK}/ballast", check=False)

    def mend(self):
        self.lab.ssh(self.host, f"rm -f {HOST_DISK}/ballast")


class ControllerDiskFull(Fault):
    def __enter__(self):
        self._as_root(f"mount -t tmpfs -o size={DISK_MIB}m small {self.scene.folder}")
        return self

    def __exit__(self, *__):
        self._as_root(f"umount --lazy {self.scene.folder}")

    def strike(self):
        with contextlib.suppress(OSError), (self.scene.folder / "ballast").open("wb", buffering=0) as ballast:
            for __ in range(DISK_MIB + 1):
                ballast.write(bytes(1 << 20))
        assert os.statvfs(self.scene.folder).f_bavail < 256

    def mend(self):
        (self.scene.folder / "ballast").unlink(missing_ok=True)

    def _as_root(self, command):
        ansible = PLAYBOOK.removesuffix("-playbook")
        subprocess.run(
            [ansible, "localhost", "--become", "-a", command], stdin=subprocess.DEVNULL, capture_output=True, check=True
        )


FAULTS = {
    "controller-killed": ControllerKilled,
    "suricata-frozen": partial(Signalled, "receiver", "engine", "STOP"),
    "receiver-cable-down": partial(CableDown, "receiver"),
    "receiver-ssh-cut": partial(SshCut, "receiver"),
    "controller-disk-full": ControllerDiskFull,
    "receiver-restarted": partial(Restart, "receiver"),
    "controller-interrupted": ControllerInterrupted,
    "suricata-killed": partial(Signalled, "receiver", "engine", "KILL"),
    "tcpreplay-killed": partial(Signalled, "sender", "replay", "KILL"),
    "tcpreplay-frozen": partial(Signalled, "sender", "replay", "STOP"),
    "sender-ssh-cut": partial(SshCut, "sender"),
    "sender-restarted": partial(Restart, "sender"),
    "sender-cable-down": partial(CableDown, "sender"),
    "receiver-disk-full": partial(HostDiskFull, "receiver"),
    "sender-disk-full": partial(HostDiskFull, "sender"),
}
