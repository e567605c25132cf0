"""A kernel and arguments for one boot only, as a menu entry of our own. GRUB's default stays the host's."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from ..errors import HostError
from ..settings import system
from . import grub, overriding, packages

# GRUB's menu includes this file as it boots, so a change needs no update-grub. The user may have entries there too.
CUSTOM = "/boot/grub/custom.cfg"
ENVIRONMENT = "/boot/grub/grubenv"
ENTRY = "suribench-once"
# Marks a boot that is not the host's own, and names the kernel to go back to. The kernel ignores it.
HOME = "suribench.home="
# A kernel that panics, or finds no root file system, then reboots into GRUB's default.
PANIC = "panic=10"
# GRUB's scripts vary these from kernel to kernel, or from boot to boot.
INCIDENTAL = ("BOOT_IMAGE=", "root=", "initrd=", "panic=", "vt.handoff=", HOME)

_BEGIN, _END = "\n# BEGIN suribench: for one boot only\n", "# END suribench\n"
_BLOCK = re.compile(f"{_BEGIN}.*?{_END}", re.DOTALL)
_LINUX = re.compile(r"^([ \t]*linux(?:efi|16)?[ \t]+\S+)(.*)", re.MULTILINE)
_WORD = re.compile(r"""(?:\\.|"(?:\\.|[^"])*"|'[^']*'|\S)+""")


class CommandLine(NamedTuple):
    kernel: str
    ours: list[str]
    theirs: list[str]

    @classmethod
    def of(cls, kernel: str, command_line: Sequence[str]) -> CommandLine:
        return cls(kernel, *grub.ours_and_theirs(" ".join(command_line)))

    @property
    def home(self) -> str | None:
        """The kernel to go back to, if this boot is not the host's own."""
        return next((word[len(HOME) :] for word in self.theirs if word.startswith(HOME)), None)


def running() -> CommandLine:
    return CommandLine.of(packages.running(), system.path("/proc/cmdline").read_text().split())


def is_running(kernel: str, arguments: list[str]) -> bool:
    now = running()
    return (now.kernel, now.ours) == (kernel, arguments)


def prepare(kernel: str, arguments: Sequence[str] | None = None, home: str | None = None) -> None:
    """Have GRUB boot this kernel next. Without arguments, those of its menu entry are used."""
    grub.require()
    entry = _menu_entry(kernel)
    if not entry:
        system.run("update-grub")
        entry = _menu_entry(kernel)
    if not entry:
        raise HostError(
            f"{grub.MENU} has no entry for kernel {kernel} or does not include custom.cfg, even after update-grub. "
            "Make 10_linux and 41_custom in /etc/grub.d executable."
        )
    if arguments is not None:
        entry = _LINUX.sub(lambda line: " ".join([line[1], *_command_line(line[2], arguments, home)]), entry)
    _write_custom(f"{_BEGIN}{entry}\n{_END}")
    system.run("grub-editenv", ENVIRONMENT, "set", f"next_entry={ENTRY}")


def prepare_return(home: str) -> bool:
    """Return whether a reboot is due. GRUB's default may be a newer kernel than the one that the host ran."""
    now = running()
    if home in grub.installed_kernels() and (now.home or now.kernel != home):
        prepare(home)
        return True
    forget()
    return bool(now.home)


def confirm_return(home: str) -> None:
    now = running()
    if now.home or (now.kernel != home and home in grub.installed_kernels()):
        raise HostError(
            f"The host was to return to its own boot of kernel {home}, and came up on {now.kernel} with "
            f"[{' '.join(now.ours)}]. Look at its console, and boot it from GRUB's menu."
        )


def is_prepared() -> bool:
    return _BEGIN in grub.read(CUSTOM)


def forget() -> None:
    # GRUB clears this itself, except on a disk that it cannot write, such as LVM or RAID.
    if f"\nnext_entry={ENTRY}\n" in grub.read(ENVIRONMENT):
        system.run("grub-editenv", ENVIRONMENT, "unset", "next_entry")
    if is_prepared():
        _write_custom("")


def confirm(kernel: str, arguments: list[str], home: CommandLine) -> None:
    now = running()
    if not is_running(kernel, arguments):
        raise HostError(
            f"The host was to boot kernel {kernel} with [{' '.join(arguments)}], and came up on {now.kernel} with "
            f"[{' '.join(now.ours)}]. Either that boot failed, as its console would show, or GRUB does not start it."
        )
    strays = set(overriding.kept(home.theirs, arguments)) ^ set(now.theirs)
    changed = sorted(word for word in strays if not word.startswith(INCIDENTAL))
    if changed:
        raise HostError(
            f"GRUB's settings have changed since the host last booted, in {' '.join(changed)}, so trials before and "
            "after a reboot would differ. Run the sweep again, into a new results folder."
        )


def _menu_entry(kernel: str) -> str | None:
    """A kernel's entry, under our name. A copy keeps whatever this host needs to find its disk."""
    menu, name = grub.read(grub.MENU), rf"'gnulinux-{re.escape(kernel)}-advanced-[^']*'"
    found = re.search(rf"^([ \t]*)menuentry [^\n]*{name}.*?^\1\}}", menu, re.MULTILINE | re.DOTALL)
    if not found or "/custom.cfg" not in menu:
        return None
    return re.sub(name, f"'{ENTRY}'", found[0]).replace("menuentry '", "menuentry 'suribench: ", 1)


def _command_line(in_menu: str, arguments: Sequence[str], home: str | None) -> list[str]:
    theirs = overriding.kept(_WORD.findall(" ".join(grub.ours_and_theirs(in_menu)[1])), arguments)
    added = [HOME + home] if home else []
    # Where GRUB cannot clear its choice, the host would reboot for ever.
    if home and not any(word.startswith("panic=") for word in theirs) and grub.can_boot_once():
        added.append(PANIC)
    # What follows -- goes to init.
    end = theirs.index("--") if "--" in theirs else len(theirs)
    return [*theirs[:end], *added, *grub.marked(arguments), *theirs[end:]]


def _write_custom(block: str) -> None:
    # Ours comes last, so that a default given by number still names the same entry.
    file, text = system.path(CUSTOM), _BLOCK.sub("", grub.read(CUSTOM)) + block
    if text:
        # The entry may come from a menu that only root can read.
        file.with_suffix(".new").touch(mode=file.stat().st_mode if file.exists() else 0o600)
        file.with_suffix(".new").write_text(text, errors="surrogateescape")
        file.with_suffix(".new").replace(file)
    else:
        file.unlink()
