"""The guest's kernel: the distribution's own for virtual machines, unpacked and never installed."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
import zlib
from pathlib import Path

from .. import apt
from ..errors import HostError
from ..settings import system
from ..trial.folders import STATE

# Debian's, and Ubuntu's.
PACKAGES = ("linux-image-cloud-amd64", "linux-image-virtual")
PART = re.compile(r"Depends: (linux-(?:image|binary|modules)-\d\S*)")
DRIVERS = ("virtio_pci", "virtio_blk", "virtio_net", "ext4", "af_packet_diag")
# The arguments after `--` on the kernel's command line are the program to run.
INIT = """#!/busybox sh
set -e
for driver in /drivers/*; do /busybox insmod "$driver"; done
/busybox mount -t devtmpfs dev /dev
/busybox mount -t ext4 -o ro /dev/vda /root
/busybox mount -t ext4 -o noinit_itable /dev/vdb /root/var/lib/suribench
[ ! -e /dev/vdc ] || /busybox swapon /dev/vdc
/busybox mount -o move /dev /root/dev
/busybox mount -t proc proc /root/proc
/busybox mount -t sysfs sys /root/sys
/busybox mount -t tracefs trace /root/sys/kernel/tracing || :
/busybox mount -t tmpfs run /root/run
/busybox mount -o bind /root/var/lib/suribench/tmp /root/tmp
exec /busybox switch_root /root "$@"
"""
FOLDER = STATE / f"guest-kernel-{zlib.crc32(repr((DRIVERS, INIT)).encode()):08x}"


def provide() -> bool:
    """Unpack the guest's kernel unless it is there, and return whether that was needed."""
    if FOLDER.exists():
        return False
    with apt.fresh_lists(), tempfile.TemporaryDirectory(dir=STATE) as scratch:
        unpacked, made = Path(scratch, "unpacked"), Path(scratch, "made")
        for name in (*_kernel_packages(), "busybox-static"):
            archive = apt.download(name, apt.candidate(name, None) or "", Path(scratch))
            apt.run("dpkg-deb", "--extract", str(archive), str(unpacked))
        made.mkdir()
        shutil.copy(next(unpacked.rglob("vmlinuz*")), made / "vmlinuz")
        _write_initramfs(unpacked, Path(scratch, "initramfs"), made / "initramfs")
        os.sync()
        made.rename(FOLDER)
    return True


def _kernel_packages() -> list[str]:
    names = [name for name in PACKAGES if apt.candidate(name, None)][:1]
    if not names:
        raise HostError(
            f"setup: vm needs {' or '.join(PACKAGES)} for its guest, and this host's apt sources have neither."
        )
    for name in names:
        names += [part for part in PART.findall(apt.run("apt-cache", "depends", name)) if part not in names]
    return names[1:]


def _write_initramfs(unpacked: Path, tree: Path, archive: Path) -> None:
    for folder in ("dev", "drivers", "root"):
        (tree / folder).mkdir(parents=True)
    busybox = shutil.copy(next(unpacked.rglob("bin/busybox")), tree / "busybox")
    (tree / "init").write_text(INIT)
    (tree / "init").chmod(0o755)
    modules = next(unpacked.rglob("lib/modules/*/kernel")).parent
    base, release = modules.parents[2], modules.name
    system.run("depmod", f"--basedir={base}", release)
    needed = system.run(
        "modprobe", f"--dirname={base}", f"--set-version={release}", "--show-depends", "--all", *DRIVERS
    )
    for number, driver in enumerate(dict.fromkeys(re.findall(r"insmod (\S+)", needed))):
        # zstd also reads xz, and passes plain files through.
        plain = subprocess.check_output(["zstd", "--decompress", "--force", "--stdout", driver])
        (tree / "drivers" / f"{number:02}.ko").write_bytes(plain)
    names = "".join(f"{path.relative_to(tree)}\n" for path in sorted(tree.rglob("*")))
    archive.write_bytes(subprocess.check_output([busybox, "cpio", "-o", "-H", "newc"], input=names.encode(), cwd=tree))
