"""apt-get, without side effects on running services and without python3-apt."""

from __future__ import annotations

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .errors import HostError
from .locking import locked
from .waiting import wait_until

LOCK_WAIT_S = 300
POLICY = Path("/usr/sbin/policy-rc.d")
# This policy affects only our own apt-get, so it is harmless if we are killed before we remove it.
POLICY_TEXT = """#!/bin/sh
[ -z "$SURIBENCH_INSTALLING" ] || exit 101
[ ! -x "$0.before-suribench" ] || exec "$0.before-suribench" "$@"
"""
UNIT_FOLDERS = ("/lib/systemd/system", "/usr/lib/systemd/system")
ENVIRONMENT = {
    "DEBIAN_FRONTEND": "noninteractive",
    "LC_ALL": "C.UTF-8",
    "NEEDRESTART_SUSPEND": "1",
    "SURIBENCH_INSTALLING": "1",
}


def run(*command: str, cwd: Path | None = None) -> str:
    done = subprocess.run(
        command,
        check=False,
        cwd=cwd,
        env={**os.environ, **ENVIRONMENT},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise HostError(f"`{' '.join(command)}` failed:\n{done.stdout[-1500:]}{done.stderr[-1500:]}")
    return done.stdout


def installed() -> set[str]:
    """The names of installed packages, and of those that they stand in for."""
    names: set[str] = set()
    for line in run("dpkg-query", "--show", "--showformat=${db:Status-Status},${Package},${Provides}\n").splitlines():
        status, *entries = line.split(",")
        if status in ("installed", "triggers-awaited", "triggers-pending"):
            names.update(entry.split()[0] for entry in entries if entry)
    return names


def update_lists() -> None:
    def updated() -> bool:
        try:
            run("apt-get", "update", "--quiet")
        except HostError as error:
            # apt can be told to wait for dpkg's lock, but not for its own, which Ubuntu takes after booting.
            if "Could not get lock" in str(error):
                return False
            raise
        return True

    if not wait_until(updated, LOCK_WAIT_S, interval=1):
        raise HostError(f"Another program has held apt's lock for {LOCK_WAIT_S} s. Run this again when it has ended.")


def candidate(name: str, release: str | None) -> str | None:
    """The version that apt would choose."""
    policy = run("apt-cache", *_preferring(release), "policy", name)
    found = re.search(rf"^{re.escape(name)}:\n.*\n +Candidate: (\d\S*)", policy, re.MULTILINE)
    return found[1] if found else None


def download(name: str, version: str, folder: Path) -> Path:
    run("apt-get", "download", "--quiet", f"{name}={version}", cwd=folder)
    return next(folder.glob(f"{name}_*.deb"))


def plan(relations: list[str], release: str | None) -> list[str]:
    """The packages that would be installed or upgraded to satisfy `relations`, such as `libbpf1 (>= 1:0.7)`."""
    return re.findall(r"^Inst (\S+)", run(*_satisfy(relations, release), "--simulate"), re.MULTILINE)


def install(relations: list[str], release: str | None = None) -> None:
    """Satisfy `relations`. Removes nothing, starts no service and leaves a Suricata package as it is."""
    if "suricata" in plan(relations, release):
        raise HostError(
            f"Installing {', '.join(relations)} would install or upgrade the system's own suricata package. "
            "If you want that, do it yourself with apt, then run this again."
        )
    with services_held():
        run(*_satisfy(relations, release))


@contextmanager
def services_held(policy: Path = POLICY) -> Iterator[None]:
    original = policy.with_name(f"{policy.name}.before-suribench")
    # Of two runs at once, the later to end would delete the policy that the other has just put back.
    with locked(policy.parent):
        if policy.exists() and policy.read_bytes() != POLICY_TEXT.encode():
            policy.rename(original)
        policy.write_text(POLICY_TEXT)
        policy.chmod(0o755)
        try:
            yield
        finally:
            policy.unlink()
            if original.exists():
                original.rename(policy)


@contextmanager
def never_enabled(units: list[str]) -> Iterator[None]:
    """Keep new services disabled. They are masked meanwhile, so an interrupted install leaves them off too."""
    new = [unit for unit in units if not any(Path(folder, unit).exists() for folder in UNIT_FOLDERS)]
    if new:
        run("systemctl", "mask", *new)
    try:
        yield
    finally:
        for unit in new:
            run("systemctl", "unmask", unit)
            if any(Path(folder, unit).exists() for folder in UNIT_FOLDERS):
                run("systemctl", "disable", unit)


def _satisfy(relations: list[str], release: str | None) -> list[str]:
    return [
        *("apt-get", "satisfy", "--yes", "--quiet", "--no-install-recommends", "--no-remove"),
        f"--option=DPkg::Lock::Timeout={LOCK_WAIT_S}",
        "--option=DPkg::Options::=--force-confold",
        *_preferring(release),
        ", ".join(relations),
    ]


def _preferring(release: str | None) -> list[str]:
    return ["--target-release", release] if release else []
