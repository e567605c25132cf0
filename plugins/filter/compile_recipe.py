# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
name: compile_recipe
short_description: Say what it takes to compile a Suricata tarball
description: Reads the release from the tarball, so its file name does not matter.
author: The suribench maintainers (!UNKNOWN)
positional: tarball, machine
options:
  _input:
    description: A build, as C(suribench.lab.resolve_builds) gives it.
    type: dict
    required: true
  tarball:
    description: The tarball's path on the controller.
    type: path
    required: true
  machine:
    description: The receiver's architecture, as C(uname -m) prints it.
    type: str
    required: true
"""

EXAMPLES = """
recipe: "{{ build | suribench.lab.compile_recipe('suricata-8.0.4.tar.gz', 'x86_64') }}"
"""

RETURN = """
_value:
  description: The lists C(packages), C(libraries), C(configure) and C(cflags).
  type: dict
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..plugin_utils.suricata.recipes import read_source, recipe_for


def compile_recipe(build: Mapping[str, Any], tarball: str, machine: str) -> dict[str, Any]:
    return recipe_for(build, read_source(tarball, build["name"]), machine)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"compile_recipe": compile_recipe}
