"""The programs that profiles need, and what they are asked apart from a recording."""

from __future__ import annotations

import os
import re
import socket
import subprocess
from functools import lru_cache
from pathlib import Path

from ..errors import HostError

PERF, RESOLVER = "perf", "scmp_sys_resolver"
# A clean environment: DEBUGINFOD_URLS would send perf to the network, and ~/.perfconfig would change its output.
# In a container whose /sys is put together from parts, perf would take the first part for the whole.
ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C", "PERF_CONFIG": os.devnull, "SYSFS_PATH": "/sys"}


def locate(name: str, root: Path = Path("/")) -> Path:
    """The real executable. Among several perfs, the first that works."""
    found = _candidates(name, root)
    return working_perf(root) if name == PERF and len(found) > 1 else found[0]


@lru_cache(maxsize=None)
def working_perf(root: Path = Path("/")) -> Path:
    complaints = []
    for perf in _candidates(PERF, root):
        if not (complaint := _probe(perf)):
            return perf
        complaints.append(f"{perf}: {complaint}")
    raise HostError(
        "No perf on this host can record a tracepoint. Profiles need perf 5.10 or later, built with libtraceevent, "
        f"and a kernel that lets root use it. Install such a perf, or use `profile: none`. {' '.join(complaints)}"
    )


def _candidates(name: str, root: Path) -> list[Path]:
    """On Ubuntu and Debian 11, /usr/bin/perf is a script that insists on the kernel's version, and is passed over."""

    def preference(path: Path) -> tuple[bool, list[int]]:
        return os.uname().release in path.parts, [int(n) for n in re.findall(r"\d+", str(path.relative_to(root)))]

    versioned = [*root.glob(f"usr/lib/linux-tools/*/{name}"), *root.glob(f"usr/bin/{name}_[0-9]*")]
    paths = [root / "usr/bin" / name, root / "bin" / name, *sorted(versioned, key=preference, reverse=True)]
    if found := list(dict.fromkeys(path.resolve() for path in paths if _is_binary(path))):
        return found
    raise HostError(f"A profile needs the program {name}, which is not installed. The role profilers installs it.")


def _is_binary(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _probe(perf: Path) -> str:
    """Try a short recording with this perf. Return its error message, if any."""
    words = ["record", "--no-buildid", "--no-buildid-cache", "--no-bpf-event", f"--output={os.devnull}"]
    words += ["--event=raw_syscalls:sys_enter", "--filter=id==0"]
    near, far = socket.socketpair()
    with near, far:
        run = subprocess.run(
            [perf, *words, f"--control=fd:{far.fileno()}", "--", perf, "--version"],
            capture_output=True,
            check=False,
            env=ENVIRONMENT,
            errors="replace",
            pass_fds=[far.fileno()],
        )
    return (" ".join(run.stderr.split())[:200] or f"exit status {run.returncode}") if run.returncode else ""


def call_name(number: int) -> str:
    name = _resolve(str(number))
    return f"call {number}" if name == "UNKNOWN" else name


def call_number(name: str) -> int | None:
    """A system call's number, or None if this architecture lacks the call."""
    number = int(_resolve(name))
    return number if number >= 0 else None


def _resolve(word: str) -> str:
    return subprocess.check_output([locate(RESOLVER), "--", word], env=ENVIRONMENT, text=True).strip()
