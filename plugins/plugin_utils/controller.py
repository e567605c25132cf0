"""What the controller must have installed. This imports nothing that could be missing."""

from __future__ import annotations

import os
import shlex
import sys
import sysconfig
import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from ansible.plugins.loader import module_loader

from .errors import InputError

COLLECTION = Path(__file__).parents[2]
# One module of the collection that each runtime needs.
RUNTIME_MODULES = {"docker": "community.docker.docker_container", "libvirt": "community.libvirt.virt"}


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "suribench").expanduser()


def is_linux() -> bool:
    """The labs need that, and so does watching the controller's processes. Any controller can drive other hosts."""
    return Path("/proc/self/stat").exists()


def analysis_libraries() -> list[str]:
    return tomllib.loads((COLLECTION / "analysis/pyproject.toml").read_text())["project"]["dependencies"]


def require_libraries(requirements: Iterable[str], purpose: str) -> None:
    if missing := [text for text in requirements if not _is_met(text)]:
        raise InputError(
            f"{purpose} needs {', '.join(missing)} in the Python that runs Ansible. {_how_to_install(missing)}"
        )


def require_runtime_collection(runtime: str | None, setup: str) -> None:
    module = RUNTIME_MODULES.get(runtime or "")
    if module and not module_loader.has_plugin(module):
        collection = module.rpartition(".")[0]
        raise InputError(
            f"setup: {setup} needs the collection {collection}. Run: ansible-galaxy collection install {collection}"
        )


def _is_met(text: str) -> bool:
    # Ansible depends on it, but ansible-test imports plugins without it.
    from packaging.requirements import Requirement

    requirement = Requirement(text)
    try:
        return requirement.specifier.contains(metadata.version(requirement.name), prereleases=True)
    except metadata.PackageNotFoundError:
        return False


def _how_to_install(missing: list[str]) -> str:
    if sys.prefix == sys.base_prefix and Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists():
        return (
            "pip may not change that Python, so use the ansible-playbook of a virtual environment. "
            f"Run: {shlex.quote(sys.executable)} -m venv .venv && . .venv/bin/activate && "
            f"pip install {shlex.join(dict.fromkeys(['ansible', *analysis_libraries(), *missing]))}"
        )
    return f"Run: {shlex.join([sys.executable, '-m', 'pip', 'install', *missing])}"
