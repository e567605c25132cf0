# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _rust
short_description: (private) Install a Rust that can compile a Suricata release, or fail
description: It leaves the choice to a remote user who has a Rust in C(~/.cargo/bin), and it removes no package.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  oldest: {description: The oldest version that will do., type: str, required: true}
"""

EXAMPLES = "# fmt: text\nSee roles/suricata_build/tasks."
RETURN = ""

import os
import pwd
import re
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import apt
from ..module_utils.errors import HostError

# Debian keeps a newer Rust for its browsers, in packages that conflict with the usual ones.
TOOLCHAINS = (("rustc", "cargo"), ("rustc-web", "cargo-web"))


def is_enough(version: str | None, oldest: str) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", text)[:3]]

    return version is not None and numbers(version) >= numbers(oldest)


def missing_packages(oldest: str) -> list[str]:
    offered = [pair for pair in TOOLCHAINS if is_enough(apt.candidate(pair[0], None), oldest)]
    if not offered:
        raise HostError(
            f"This Suricata needs Rust {oldest} or later, and the host's apt sources have none. Add the "
            "distribution's updates to them, or install Rust with rustup as the user who logs in."
        )
    compiler, cargo = offered[0]
    relations = [f"{compiler} (>= {oldest})", cargo]
    try:
        apt.plan(relations, None)
    except HostError as error:
        raise HostError(
            f"This Suricata needs Rust {oldest} or later, and {compiler} cannot be installed beside what the host "
            f"has. Replace its older Rust with `apt-get install {compiler} {cargo}`, then run this again.\n{error}"
        ) from error
    return relations


def provide(oldest: str) -> bool:
    """Say whether anything had to be installed."""
    if Path(pwd.getpwnam(os.environ.get("SUDO_USER", "root")).pw_dir, ".cargo/bin/rustc").exists():
        return False
    if any(
        is_enough(apt.installed_version(compiler), oldest) and apt.installed_version(cargo)
        for compiler, cargo in TOOLCHAINS
    ):
        return False
    with apt.fresh_lists():
        apt.install(missing_packages(oldest))
    return True


def main() -> None:
    module = AnsibleModule(argument_spec={"oldest": {"type": "str", "required": True}})
    try:
        module.exit_json(changed=provide(module.params["oldest"]))
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
