"""Our kernel arguments and our choice of kernel, in a file of our own beside the user's GRUB settings."""

from __future__ import annotations

import re
import shlex
from typing import Sequence

from ..errors import HostError
from ..settings import system

# Read last, since cloud images overwrite the arguments in a drop-in of their own.
DROP_IN = "/etc/default/grub.d/zz-suribench.cfg"
MENU = "/boot/grub/grub.cfg"
# Counts our arguments, which follow it, so that a running kernel tells ours from the user's. The kernel ignores it.
MARKER = "suribench.arguments="
ISOLATING = ("isolcpus=", "nohz_full=")


def installed_kernels() -> list[str]:
    """The releases that GRUB can find."""
    return sorted(file.name.partition("-")[2] for file in system.path("/boot").glob("vmlinuz-*"))


def split_arguments(entries: Sequence[str]) -> list[str]:
    arguments = " ".join(entries).split()
    for argument in arguments:
        # Kernel arguments are read by a shell, and then by GRUB's own script language.
        if not re.fullmatch(r"\w[\w.,:=/@+%^!-]*", argument, re.ASCII):
            raise HostError(
                f"The kernel argument {argument} has a character that GRUB or a shell would interpret. "
                "Put it in /etc/default/grub yourself."
            )
    return arguments


def marked(arguments: Sequence[str]) -> list[str]:
    return [f"{MARKER}{len(arguments)}", *arguments] if arguments else []


def ours_and_theirs(command_line: str) -> tuple[list[str], list[str]]:
    found = re.search(rf"{re.escape(MARKER)}(\d+)", command_line)
    if not found:
        return [], command_line.split()
    count, following = int(found[1]), command_line[found.end() :].split()
    return following[:count], command_line[: found.start()].split() + following[count:]


def in_force(arguments: Sequence[str], command_line: Sequence[str]) -> bool:
    """Whether a command line has these arguments. Of two with one name, the later counts."""
    last = {word.partition("=")[0]: word for word in command_line}
    wanted = {word.partition("=")[0]: word for word in arguments}
    return set(arguments) <= set(command_line) and wanted.items() <= last.items()


def refuse_clash(ours: Sequence[str], theirs: Sequence[str]) -> None:
    """The kernel keeps the first list of isolated CPUs that it reads, so ours would be there and yet not in force."""
    clashing = [word for word in theirs if word.startswith(ISOLATING) and word not in ours]
    if clashing and any(word.startswith(ISOLATING) for word in ours):
        raise HostError(
            f"This host boots with {' '.join(clashing)} of its own, which would defeat {' '.join(ours)}. "
            "Take that out of /etc/default/grub, run update-grub and reboot."
        )


def entry_of(release: str, menu: str) -> str | None:
    """Return the name under which GRUB_DEFAULT knows a kernel."""
    entry = re.search(rf"'(gnulinux-{re.escape(release)}-advanced-[^']*)'", menu)
    submenu = re.search(r"^submenu .*'(gnulinux-advanced-[^']*)'", menu, re.MULTILINE)
    return ">".join(found[1] for found in (submenu, entry) if found) if entry else None


def configured() -> tuple[list[str], str | None]:
    """Return the arguments and the kernel that we have set for the next boot."""
    menu = read(MENU)
    chosen = re.search(r"^GRUB_DEFAULT=.*gnulinux-(\d.*?)-advanced-", read(DROP_IN), re.MULTILINE)
    in_menu = chosen and f'set default="{entry_of(chosen[1], menu)}"' in menu
    return ours_and_theirs(menu)[0], chosen[1] if chosen and in_menu else None


def is_configured(arguments: Sequence[str], release: str | None) -> bool:
    return configured() == (arguments, release) and read(DROP_IN) == _drop_in(arguments, release)


def require() -> None:
    if not system.installed("update-grub") or not system.path(MENU).exists():
        raise HostError(
            "This host does not boot through GRUB. Set its kernel and arguments in its own boot loader, "
            "reboot it, and run this again."
        )


def can_boot_once() -> bool:
    """Whether GRUB can write to its own disk, as it must to clear the choice of one boot."""
    if not system.path(MENU).exists():
        return False
    layers, file_system = (system.ask("grub-probe", f"--target={what}", MENU).strip() for what in ("abstraction", "fs"))
    return not layers and file_system not in ("btrfs", "zfs")


def configure(arguments: Sequence[str], release: str | None) -> None:
    if release and not entry_of(release, read(MENU)):
        system.run("update-grub")
    file = system.path(DROP_IN)
    if arguments or release:
        file.parent.mkdir(exist_ok=True)
        file.write_text(_drop_in(arguments, release))
    else:
        file.unlink(missing_ok=True)
    system.run("update-grub")
    if not is_configured(arguments, release):
        raise HostError(
            f"update-grub did not carry {' '.join([*arguments, release or '']).strip() or 'the change'} into {MENU}. "
            "Look in /etc/default/grub.d and /etc/grub.d for a file that overrides ours."
        )


def _drop_in(arguments: Sequence[str], release: str | None) -> str:
    lines = []
    if arguments:
        # These come last on the command line, and stay out of the recovery entries.
        ours = " ".join(marked(arguments))
        lines.append(f'GRUB_CMDLINE_LINUX_DEFAULT="$GRUB_CMDLINE_LINUX_DEFAULT {ours}"\n')
    if release:
        lines.append(f"GRUB_DEFAULT={shlex.quote(entry_of(release, read(MENU)) or '0')}\n")
    return "".join(["# Written by suribench; its restore playbook removes it.\n", *lines]) if lines else ""


def read(file: str) -> str:
    path = system.path(file)
    return path.read_text(errors="surrogateescape") if path.exists() else ""
