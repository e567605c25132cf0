"""The kernel that a host should run, against the one that it runs and the one that it will boot."""

from __future__ import annotations

import json
import re
from typing import Any, Mapping, Sequence

from .. import apt
from ..errors import HostError
from ..host_info import is_container
from ..settings import system
from . import grub, once, packages

SAVED = "/var/lib/suribench/kernel.json"


class Goal:
    """With nothing asked, our arguments go and a kernel that we installed stays. `restore` removes that too."""

    def __init__(self, minimum: str = "", package: str = "", arguments: Sequence[str] = (), restore: bool = False):
        if not re.fullmatch(r"(\d+(\.\d+){0,2})?", minimum):
            raise HostError(f'kernel_minimum must be a version such as "5.10", not {minimum}.')
        if not re.fullmatch(r"([a-z0-9][a-z0-9+.-]+)?", package):
            raise HostError(f"kernel_package must be the name of one package, not {package}.")
        self.minimum, self.package, self.restore = minimum, package, restore
        self.arguments = grub.split_arguments(arguments)
        now = once.running()
        self.running, self.booted, theirs = now
        # In a container, the command line belongs to the machine outside.
        self.home = now.home if now.home and not is_container() else None
        self.too_old = packages.version(self.running) < packages.version(minimum)
        self.ours = [] if not self.booted and grub.in_force(self.arguments, theirs) else self.arguments
        file = system.path(SAVED)
        self.saved: dict[str, Any] = json.loads(file.read_text()) if file.exists() else {}
        if (self.too_old or package or self.ours or self.booted) and is_container():
            if self.too_old or package or self.arguments:
                raise HostError(
                    f"This host is a container on kernel {self.running}, so it cannot change its kernel or its "
                    "arguments. Use the Vagrant lab or a real machine."
                )
            self.booted = []  # A container's kernel arguments belong to the machine that runs it.
        grub.refuse_clash(self.ours, theirs)

    def release(self) -> str | None:
        """Return the very kernel that must run, if there is one. Otherwise the boot loader's own choice stands."""
        if self.package:
            image = self.saved.get("followed", {}).get(self.package)
            return packages.release_of(self.package) or (packages.release_of(image) if image else None)
        original = self.saved.get("original") if self.restore else None
        return original if original in grub.installed_kernels() else None

    def to_install(self) -> tuple[str, str | None] | None:
        """Return the missing package and the apt release to take it from."""
        if self.package:
            return None if self.release() else (self.package, None)
        if self.too_old and not any(map(self._new_enough, grub.installed_kernels())):
            return packages.newer_kernel()
        return None

    def compare(self) -> list[dict[str, Any]]:
        """Return wanted against actual. `reboot` marks what only a reboot can put right."""
        rows = []

        def add(setting: str, wanted: str, actual: str, ok: bool, reboot: bool = True) -> None:
            rows.append({"setting": setting, "wanted": wanted, "actual": actual, "ok": ok, "reboot": reboot and not ok})

        if self.home:
            add("boot", "the host's own", "a sweep's one-time boot", ok=False)
        if once.is_prepared():
            add("one-time boot entry", "none", f"one in {once.CUSTOM}", ok=False, reboot=False)
        if self.minimum:
            add("kernel version", f"{self.minimum} or later", self.running, not self.too_old)
        release = self.release()
        if release or self.package:
            add("kernel", release or f"that of {self.package}", self.running, release == self.running)
        if self.arguments or self.booted:
            actual = self.booted if self.ours or self.booted else self.arguments
            add("kernel arguments", _words(self.arguments), _words(actual), self.booted == self.ours)
        ready = self._boot_is_ready()
        if self.ours or self._chosen() or not ready:
            arguments, chosen = grub.configured()
            actual_boot = _words([chosen, *arguments])
            wanted_boot = _words([self._chosen(), *self.ours])
            if not ready and actual_boot == wanted_boot:
                actual_boot = f"{grub.DROP_IN} was changed"
            add("next boot", wanted_boot, actual_boot, ready, reboot=False)
        if self.restore and self.saved:
            add("added kernel packages", "none", _words(self.saved["added"]), ok=False, reboot=False)
        return rows

    def would_change(self) -> bool:
        return bool(self.to_install()) or self._can_undo() or not self._boot_is_ready() or once.is_prepared()

    def apply(self) -> bool:
        """Do all that needs no reboot. Return whether that changed anything."""
        changes = self.would_change()
        if changes:
            grub.require()
            once.forget()
        missing = self.to_install()
        if missing:
            self._install(*missing)
        release = self.release()
        if release and not self._new_enough(release):
            raise HostError(f"{self.package} holds kernel {release}, and {self.minimum} or later is needed.")
        if self._can_undo():
            self._remove_added()
        if not self._boot_is_ready():
            if self._chosen():
                self._remember([], {})
            grub.configure(self.ours, self._chosen())
        return changes

    def _install(self, package: str, source: str | None) -> None:
        with apt.fresh_lists():
            plan = packages.plan(package, source, self.minimum)
            self._remember(plan.added, {package: plan.image} if self.package else {})
            if plan.relations:
                apt.install(plan.relations, source)

    def _boot_is_ready(self) -> bool:
        return grub.is_configured(self.ours, self._chosen())

    def _can_undo(self) -> bool:
        return bool(self.restore and self.saved) and self.release() in (None, self.running)

    def _chosen(self) -> str | None:
        """A restore steers GRUB only until the original kernel runs."""
        release = self.release()
        return None if self.restore and release == self.running else release

    def _new_enough(self, release: str) -> bool:
        return packages.version(release) >= packages.version(self.minimum)

    def _remember(self, added: Sequence[str], followed: Mapping[str, str]) -> None:
        original = self.saved.get("original", self.running)
        # While another kernel runs, unattended upgrades would remove the original as unused.
        automatic = packages.automatic(original)
        self.saved = {
            "original": original,
            "added": sorted({*self.saved.get("added", []), *added}),
            "followed": {**self.saved.get("followed", {}), **followed},
            "kept": sorted({*self.saved.get("kept", []), *automatic}),
        }
        file = system.path(SAVED)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".new").write_text(json.dumps(self.saved))
        file.with_suffix(".new").replace(file)
        if automatic:
            apt.run("apt-mark", "manual", *automatic)

    def _remove_added(self) -> None:
        if self.running != self.saved["original"]:
            raise HostError(
                f"Kernel {self.saved['original']}, which this host first ran, has been removed. "
                f"Install it again, or delete {SAVED} to keep the kernels that it has."
            )
        if self.saved["added"]:
            # Unlike apt, dpkg takes nothing else with them.
            apt.run("dpkg", "--purge", *self.saved["added"], *self._updates_of_added())
        if kept := sorted(apt.installed().intersection(self.saved.get("kept", []))):
            apt.run("apt-mark", "auto", *kept)
        system.path(SAVED).unlink()
        self.saved = {}

    def _updates_of_added(self) -> list[str]:
        """Version 0.1.0 installed metapackages, which have brought later kernels since."""
        added = self.saved["added"]
        first = packages.version(packages.newest_among(added) or self.saved["original"])
        last = max(packages.version(packages.release_of(name) or "") for name in added)
        later = [release for release in grub.installed_kernels() if first < packages.version(release) <= last]
        return [name for release in later for name in packages.parts_of(release, apt.installed())]


def _words(words: Sequence[str | None]) -> str:
    return " ".join(filter(None, words)) or "none"
