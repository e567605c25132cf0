"""The source of the module_utils that Ansible has sent along, for what must run them without Ansible."""

from __future__ import annotations

import pkgutil
from importlib import import_module

PACKAGE = __name__.rpartition(".")[0]


def sources() -> dict[str, str]:
    """The source of each file, by its path below the package."""
    found = pkgutil.walk_packages(import_module(PACKAGE).__path__, f"{PACKAGE}.")
    paths = [m.name[len(PACKAGE) + 1 :].replace(".", "/") + ("/__init__.py" if m.ispkg else ".py") for m in found]
    return {path: (pkgutil.get_data(PACKAGE, path) or b"").decode() for path in paths}
