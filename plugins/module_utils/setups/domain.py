"""What a libvirt domain needs before it starts, and what it was really given."""

from __future__ import annotations

import json
import os
import secrets
import shutil
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ..kernel.overriding import MITIGATIONS, subject
from ..order import EngineOrder, GuestOrder
from ..settings import system
from ..suricata import readback
from ..trial import daemon
from ..trial.folders import STATE, TrialFolder
from . import guest, guest_agent, guest_kernel
from .root_tree import PYTHON

NAME = "suribench"
URI = f"qemu+unix:///system?socket={daemon.FOLDER}/run/libvirt-sock"
DISK = TrialFolder("receiver").root / "disk.img"
SWAP = DISK.with_name("swap.img")
CONSOLE = TrialFolder("receiver").logs / "guest-console.log"
# The disk is sparse, and as large as that of the 2016 study's guest.
DISK_SIZE = "64g"
MANAGEMENT_MAC = "02:53:42:00:01:00"
QEMU_CONF = """user = "root"
group = "root"
security_driver = "none"
dynamic_ownership = 0
stdio_handler = "file"
cgroup_controllers = []
namespaces = []
max_core = 0
"""
KERNEL_ARGUMENTS = "console=ttyS0 quiet panic=-1 ipv6.disable=1 net.ifnames=0"


def prepare(engine: EngineOrder, wanted: GuestOrder, files: list[Path], deadline_s: float) -> dict[str, Any]:
    """Make the disks and start libvirtd. Return what the domain's template needs."""
    daemon.prepare_folder()
    macs = [system.read(Path("/sys/class/net", name, "address")) for name in engine["macvtaps"]]
    nics = {MANAGEMENT_MAC: guest_agent.MANAGEMENT_NIC, **dict(zip(macs, engine["interfaces"]))}
    guest.ORDERS.write_text(json.dumps({"key": secrets.token_hex(32), "nics": nics}))
    _make_disk(files)
    swap_kib = sum(int(line.split()[2]) for line in Path("/proc/swaps").read_text().splitlines()[1:])
    if swap_kib:
        _make_sparse(SWAP, swap_kib << 10)
        system.run("mkswap", str(SWAP))
    _start_daemon(wanted["accelerator"], deadline_s)
    # Mitigations that are off on the receiver and on in the guest would pass for the cost of the VM.
    booted = Path("/proc/cmdline").read_text().split()
    inherited = [word for word in booted if subject(word) in {"mitigations", *MITIGATIONS}]
    arguments = " ".join(dict.fromkeys([KERNEL_ARGUMENTS, *inherited, *wanted["kernel_args"]]))
    return {
        "name": NAME,
        "uri": URI,
        "kernel": str(guest_kernel.FOLDER / "vmlinuz"),
        "initramfs": str(guest_kernel.FOLDER / "initramfs"),
        "command_line": f"{arguments} -- {PYTHON} -S -c {guest.BOOT}",
        "disks": [str(DISK), *([str(SWAP)] if swap_kib else [])],
        "console": str(CONSOLE),
        "management": {
            "tap": guest.MANAGEMENT_TAP,
            "mac": MANAGEMENT_MAC,
            "address": guest_agent.RECEIVER,
            "prefix": guest_agent.PREFIX,
        },
        "macvtaps": dict(zip(engine["macvtaps"], macs)),
    }


def qemu_pid() -> int:
    return int((daemon.FOLDER / "run/qemu" / f"{NAME}.pid").read_text())


def vhost_pids() -> list[int]:
    """Before Linux 6.4, the kernel threads that copy the guest's packets are no part of QEMU."""
    name = f"vhost-{qemu_pid()}"
    return [int(process.name) for process in Path("/proc").glob("[0-9]*") if system.read(process / "comm") == name]


def mismatches(wanted: GuestOrder) -> list[str]:
    import libvirt

    domain = libvirt.open(URI).lookupByName(NAME)
    kind = ElementTree.fromstring(domain.XMLDesc()).get("type")
    return readback.differences(
        {
            "the guest's accelerator": (wanted["accelerator"], "kvm" if kind == "kvm" else "emulation"),
            "the guest's memory in MiB": (wanted["memory_mib"], domain.maxMemory() >> 10),
            "the CPUs of each vCPU": (
                [[cpu] for cpu in wanted["cpus"]],
                [[cpu for cpu, allowed in enumerate(mask) if allowed] for mask in domain.vcpus()[1]],
            ),
        }
    )


def extract_logs(target: Path) -> None:
    """Read the logs straight from the guest's disk, which also works if the guest has died."""
    target.mkdir()
    system.ask("debugfs", "-c", "-R", f"rdump /receiver/logs {target}", str(DISK))
    DISK.unlink()


def _make_disk(files: list[Path]) -> None:
    """Make the disk that the guest mounts as /var/lib/suribench."""
    content = DISK.with_name("disk")
    content.mkdir(mode=0o700)
    for folder in ("receiver/logs", "tmp"):
        (content / folder).mkdir(parents=True)
    for file in files:
        target = content / file.relative_to(STATE)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)
    shutil.copy(guest.ORDERS, content)
    guest.copy_code(content)
    _make_sparse(DISK, 0)
    options = ("-O", "^has_journal,^resize_inode,sparse_super2", "-E", "lazy_itable_init=1", "-N", "200000")
    system.run("mke2fs", "-q", "-F", "-t", "ext4", *options, "-d", str(content), str(DISK), DISK_SIZE)
    shutil.rmtree(content)


def _make_sparse(file: Path, size: int) -> None:
    file.touch(0o600)
    os.truncate(file, size)


def _start_daemon(accelerator: str, deadline_s: float) -> None:
    folders = {name: daemon.FOLDER / name for name in ("etc", "run", "lib", "log")}
    # What QEMU can do takes seconds to find out, and libvirt remembers it here.
    folders["cache"] = STATE / f"libvirt-{accelerator}"
    for folder in folders.values():
        folder.mkdir(exist_ok=True)
    (folders["etc"] / "qemu.conf").write_text(QEMU_CONF)
    (folders["etc"] / "libvirtd.conf").write_text('auth_unix_rw = "none"\nunix_sock_rw_perms = "0700"\n')
    places = {"etc": "/etc", "run": "/run", "lib": "/var/lib", "log": "/var/log", "cache": "/var/cache"}
    daemon.start(
        ["libvirtd", f"--pid-file={daemon.FOLDER}/pid"],
        [
            *(f"BindPaths={folders[name]}:{place}/libvirt" for name, place in places.items()),
            # Without D-Bus and cgroups QEMU stays in the service, and ends with it.
            "InaccessiblePaths=-/run/dbus" + ("" if accelerator == "kvm" else " -/dev/kvm"),
            "TemporaryFileSystem=/sys/fs/cgroup:ro",
            "KillSignal=SIGKILL",
        ],
        deadline_s,
    )
