"""What both labs promise about their keys and their sockets."""

import contextlib
import os
import stat
from pathlib import Path

LABS = Path("/var/lib/suribench-labs")


def assert_keys_are_private(lab):
    access = LABS / lab.name / "access"
    owner_and_mode = {
        name: ((access / name).stat().st_uid, stat.S_IMODE((access / name).stat().st_mode))
        for name in (".", "client_key", "host_key")
    }
    assert owner_and_mode == {".": (os.getuid(), 0o700), "client_key": (os.getuid(), 0o600), "host_key": (0, 0o600)}
    # The hosts' disks hold copies.
    assert [path for path in access.parent.iterdir() if path.is_dir() and path.stat().st_mode & 0o077] == []

    keys = [(access / f"{name}_key.pub").read_text().strip() for name in ("client", "host")]
    others = [file.read_text().strip() for file in LABS.glob("*/access/*.pub") if file.parent != access]
    assert len({*keys, *others}) == len(others) + 2
    for host in (lab.receiver, lab.sender):
        settings = lab.ssh(host, "sshd -T | grep -E '^(authorizedkeysfile|hostkey) ' | sort").split()
        assert settings == ["authorizedkeysfile", "/etc/ssh/lab_authorized_keys", "hostkey", "/etc/ssh/lab_host_key"]
        assert lab.ssh(host, f"cat {settings[1]}; ssh-keygen -y -f {settings[3]}").splitlines() == keys


def assert_apart_from_this_machine(proc_file, mark):
    """The lab's processes have `mark` in this file of theirs in /proc. None has our network, or a route out."""
    routes = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (process / proc_file).read_text():
                # Unlike ns/net, anyone may look at this file, and each namespace has its own inode for it.
                routes[(process / "net/route").stat().st_ino] = (process / "net/route").read_text()
    assert routes and Path("/proc/self/net/route").stat().st_ino not in routes
    destinations = {line.split()[1] for table in routes.values() for line in table.splitlines()[1:]}
    # 198.18.0.0/15, as the kernel prints it.
    assert [address for address in destinations if not address.endswith(("12C6", "13C6"))] == []
