"""All access to the host's files and programs goes through here, so that tests can stand in for hardware."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from ..errors import HostError

ROOT = Path("/")
# Where packages put programs, and all that a container or a guest searches.
PACKAGED_PATH = "/bin:/usr/bin:/usr/sbin:/sbin"
# An unprivileged user's PATH lacks sbin on Debian.
_SEARCH_PATH = os.pathsep.join([*os.get_exec_path(), PACKAGED_PATH])


def path(*parts: str | int) -> Path:
    """Locate a file of the host from the parts of its absolute path."""
    return ROOT.joinpath(*(str(part).lstrip("/") for part in parts))


def read(file: Path) -> str | None:
    """Return a kernel attribute, or None where it is absent or has no value now."""
    try:
        return file.read_text(errors="replace").strip()
    except OSError:
        return None


def find(pattern: str, file: str) -> str | None:
    """Return what the pattern's group captures in the first line of a host's file that starts with it."""
    match = re.search(f"^{pattern}", read(path(file)) or "", re.MULTILINE)
    return match[1] if match else None


def write(file: Path, value: object) -> None:
    try:
        file.write_text(f"{value}\n")
    except OSError as error:
        raise HostError(f"writing {value} to {file}: {error.strerror}") from error


def installed(program: str) -> bool:
    return shutil.which(program, path=_SEARCH_PATH) is not None


def locate_packaged(program: str) -> str:
    if found := shutil.which(program, path=PACKAGED_PATH):
        return found
    raise _missing(program)


def run(*command: str | int) -> str:
    """Return what a command printed. Raise HostError with its complaint if it fails."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words, capture_output=True, errors="replace", env={"PATH": _SEARCH_PATH, "LC_ALL": "C"}, check=False
        )
    except FileNotFoundError as error:
        raise _missing(words[0]) from error
    if done.returncode:
        raise HostError(f"`{' '.join(words)}` said: {' '.join(done.stderr.split())}")
    return done.stdout


def ask(*command: str | int) -> str:
    """Return what a command printed, or nothing where the host cannot answer it."""
    try:
        return run(*command)
    except HostError:
        return ""


def ip(*arguments: str) -> list[dict[str, Any]]:
    return json.loads(run("ip", "-json", *arguments).strip() or "[]")


def _missing(program: str) -> HostError:
    return HostError(f"{program} is not installed. Run playbooks/provision.yml on this host.")
