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
    done = _attempt(*command, cwd=cwd)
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


def installed_version(name: str) -> str | None:
    state = _attempt("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Version}", name).stdout.split()
    return state[1] if state[:1] == ["installed"] else None


def update_lists() -> str:
    """Return what apt said of the sources that it could not read. One stale source must not stop all work."""
    said = ""

    def updated() -> bool:
        nonlocal said
        said = _attempt("apt-get", "update", "--quiet").stderr
        # apt can be told to wait for dpkg's lock, but not for its own, which Ubuntu takes after booting.
        return "Could not get lock" not in said

    if not wait_until(updated, LOCK_WAIT_S, interval=1):
        raise HostError(f"Another program has held apt's lock for {LOCK_WAIT_S} s. Run this again when it has ended.")
    return "\n".join(re.findall(r"^(?:E: |W: Failed to fetch).*", said, re.MULTILINE))


@contextmanager
def fresh_lists() -> Iterator[None]:
    """Update the lists. If the work with them fails, its error also names the sources that could not be read."""
    unread = update_lists()
    try:
        yield
    except HostError as error:
        if not unread:
            raise
        raise HostError(f"{error}\nThe cause may be that apt could not read all of its sources:\n{unread}") from error


def candidate(name: str, release: str | None) -> str | None:
    """The version that apt would choose."""
    policy = run("apt-cache", *preferring(release), "policy", name)
    found = re.search(rf"^{re.escape(name)}:\n.*\n +Candidate: (\d\S*)", policy, re.MULTILINE)
    return found[1] if found else None


def newest_in(name: str, release: str) -> str | None:
    """Unlike `candidate`, this never answers with another release's version."""
    # Without the host's pins, only the release that is asked for has the priority 990.
    unpinned = (f"--option=Dir::Etc::{part}=/dev/null" for part in ("Preferences", "PreferencesParts"))
    policy = run("apt-cache", *unpinned, *preferring(release), "policy", name)
    found = re.search(r"^ [ *]{3} (\d\S*) \d+\n(?: {7}.*\n)*? {8}990 ", policy, re.MULTILINE)
    return found[1] if found and policy.startswith(f"{name}:") else None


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


def _attempt(*command: str, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        check=False,
        cwd=cwd,
        env={**os.environ, **ENVIRONMENT},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def _satisfy(relations: list[str], release: str | None) -> list[str]:
    return [
        *("apt-get", "satisfy", "--yes", "--quiet", "--no-install-recommends", "--no-remove"),
        f"--option=DPkg::Lock::Timeout={LOCK_WAIT_S}",
        "--option=DPkg::Options::=--force-confold",
        *preferring(release),
        ", ".join(relations),
    ]


def preferring(release: str | None) -> list[str]:
    return ["--target-release", release] if release else []
