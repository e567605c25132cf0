"""Kernel releases, such as 6.8.0-45-generic, and the packages that hold them."""

from __future__ import annotations

import re
from typing import Iterable, NamedTuple

from .. import apt
from ..errors import HostError
from ..settings import system

_IMAGE = re.compile(r"linux-image-(?:unsigned-)?(\d.*?)(?:-unsigned)?")


class Plan(NamedTuple):
    image: str
    # What to ask apt for, and the kernel's packages that this adds.
    relations: list[str]
    added: list[str]


def version(release: str) -> tuple[int, ...]:
    """Order releases by their leading numbers."""
    return tuple(map(int, re.findall(r"\d+", re.split(r"[^\d.-]", release)[0])))


def running() -> str:
    return system.path("/proc/sys/kernel/osrelease").read_text().strip()


def newest_among(packages: Iterable[str]) -> str | None:
    """Return the release of the newest kernel image among some packages."""
    return max((found[1] for found in map(_IMAGE.fullmatch, packages) if found), key=version, default=None)


def release_of(package: str) -> str | None:
    """Return the installed kernel that a package holds, or that a metapackage leads to."""
    seen: set[str] = set()
    names = {package}
    while names and not newest_among(seen):
        states = system.ask("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Depends}\n", *names)
        present = re.findall(r"^installed (\S+)(.*)", states, re.MULTILINE)
        seen.update(name for name, __ in present)
        names = {name for __, depends in present for name in re.findall(r" (linux-[^\s,]+)", depends)} - seen
    return newest_among(seen)


def newer_kernel() -> tuple[str, str | None]:
    """Return the distribution's metapackage for a newer kernel of the running flavour, and its apt release."""
    about = dict(re.findall(r'^(\w+)="?([^"\n]*)', system.path("/etc/os-release").read_text(), re.MULTILINE))
    ubuntu = re.search(r"-(generic|lowlatency)$", running())
    if about["ID"] == "ubuntu" and ubuntu:
        return f"linux-image-{ubuntu[1]}-hwe-{about['VERSION_ID']}", None
    debian = re.search(r"-((?:cloud-|rt-)?(?:amd64|arm64))$", running())
    if about["ID"] == "debian" and debian:
        return f"linux-image-{debian[1]}", f"{about['VERSION_CODENAME']}-backports"
    raise HostError(f"No newer kernel is known for {running()} on {about['ID']}. Name one in kernel_package.")


def parts_of(release: str, packages: Iterable[str]) -> list[str]:
    """Return those packages that belong to one kernel alone: its image, modules and headers."""
    numbers = re.escape(re.split(r"-[a-z]", release)[0])
    return sorted(name for name in packages if re.match(rf"linux-.*-{numbers}(-|$)", name))


def plan(package: str, source: str | None, minimum: str) -> Plan:
    """Refuse a kernel that will not do.

    A metapackage is only followed. Once installed, it would bring later kernels that a restore knows nothing of, and
    microcode that changes the CPU's mitigations for good.
    """
    offered = apt.candidate(package, source)
    if not offered:
        raise HostError(f"apt knows no package {package} on this host. Name one that it has in kernel_package.")
    # Without a version, an older one that is installed would satisfy apt.
    names = apt.plan([f"{package} (>= {offered})"], source)
    images = [name for name in names if newest_among([name])] or _images_behind(package, source)
    release = newest_among(images)
    if not release or version(release) < version(minimum):
        raise HostError(
            f"{package} brings {f'kernel {release}' if release else 'no new kernel'}"
            f"{f', and {minimum} or later is needed' if minimum else ''}. Name another in kernel_package."
        )
    relations, installed = parts_of(release, names), apt.installed()
    if relations and package in installed:
        # Upgrading the user's own metapackage could not be undone, and apt upgrades it with its image unless told.
        relations.append(f"{package} (<< {offered})")
    brought = apt.plan(relations, source) if relations else []
    image = next(name for name in images if newest_among([name]) == release)
    return Plan(image, relations, sorted(set(parts_of(release, brought)) - installed))


def automatic(release: str) -> list[str]:
    """Return a kernel's packages that apt may remove as unused."""
    return parts_of(release, apt.run("apt-mark", "showauto").split())


def _images_behind(package: str, source: str | None) -> list[str]:
    """The installed kernel that a metapackage would lead to."""
    seen: set[str] = set()
    names = {package}
    while names and not newest_among(seen):
        listing = apt.run("apt-cache", *apt.preferring(source), "depends", *names)
        names = set(re.findall(r"Depends: (linux-\S+)", listing)) - seen
        seen |= names
    return [name for name in seen & apt.installed() if newest_among([name])]
