# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: suricata_unpack
short_description: Unpack a Suricata package into a folder of its own
description:
  - The package is not installed, so it brings no service and leaves a Suricata that the host already has alone.
  - The libraries that it needs are installed, except LibHTP. That is part of the engine, and is unpacked beside it.
author: The suribench maintainers (!UNKNOWN)
options:
  package:
    description: The package's name.
    type: str
    required: true
  version:
    description: The package's exact version. By default, the one that apt would choose.
    type: str
  release:
    description: Where to take it from, as C(apt-get --target-release) understands it. No other release stands in.
    type: str
  prefix:
    description: The folder to unpack into.
    type: path
    required: true
"""

EXAMPLES = """
- name: Unpack Suricata from backports
  suribench.lab.suricata_unpack:
    package: suricata
    release: trixie-backports
    prefix: /opt/suribench/backports
"""

RETURN = """
needs_backports:
  description: Whether nothing was unpacked, because this release of Debian has Suricata only in its backports.
  returned: success
  type: bool
version:
  description: The package's version.
  returned: when it was unpacked
  type: str
"""

import tempfile
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.common.sys_info import get_distribution

from ..module_utils import apt
from ..module_utils.errors import HostError


def choose_version(name: str, release: str | None) -> str:
    version = apt.newest_in(name, release) if release else apt.candidate(name, None)
    if version is None:
        where = f"The apt source {release} has" if release else "This host's apt sources have"
        raise HostError(
            f"{where} no package {name}. Ubuntu keeps Suricata in universe from 22.04 on, and not in its backports. "
            'Set the factor `suricata` to a release such as "8", or on Ubuntu to an entry of suricata_builds with '
            "`ppa: oisf/suricata-stable`."
        )
    return version


def is_left_to_backports(name: str) -> bool:
    """Debian 12 was released without Suricata."""
    if name != "suricata" or get_distribution() != "Debian":
        return False
    version = apt.candidate(name, None)
    return version is None or "~bpo" in version


def unpack(name: str, version: str, prefix: Path) -> list[str]:
    """Returns the package's dependencies."""
    with tempfile.TemporaryDirectory() as folder:
        archive = str(apt.download(name, version, Path(folder)))
        prefix.mkdir(parents=True, exist_ok=True)
        apt.run("dpkg-deb", "--extract", archive, str(prefix))
        depends = apt.run("dpkg-deb", "--field", archive, "Depends")
    return [relation.strip() for relation in depends.split(",") if relation.strip()]


def install_libraries(relations: list[str], release: str | None) -> None:
    # Builds share these, so they come from backports or a PPA only where the distribution's are too old.
    try:
        apt.plan(relations, None)
    except HostError:
        apt.install(relations, release)
    else:
        apt.install(relations)


def unpack_suricata(package: str, version: str, release: str | None, prefix: Path) -> None:
    relations = unpack(package, version, prefix)
    libhtp = next((relation for relation in relations if relation.startswith("libhtp")), None)
    if libhtp is None:
        install_libraries(relations, release)
        return
    relations.remove(libhtp)
    name = libhtp.split()[0]
    relations += unpack(name, apt.candidate(name, release) or choose_version(name, None), prefix)
    install_libraries([*relations, "patchelf"], release)
    folder = next(prefix.rglob("libhtp*.so.*")).parent
    apt.run("patchelf", "--set-rpath", str(folder), str(prefix / "usr/bin/suricata"))


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "package": {"type": "str", "required": True},
            "version": {"type": "str"},
            "release": {"type": "str"},
            "prefix": {"type": "path", "required": True},
        }
    )
    package, version, release = (module.params[name] for name in ("package", "version", "release"))
    try:
        with apt.fresh_lists():
            if not release and not version and is_left_to_backports(package):
                module.exit_json(changed=False, needs_backports=True)
            version = version or choose_version(package, release)
            unpack_suricata(package, version, release, Path(module.params["prefix"]))
    except HostError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=True, needs_backports=False, version=version)


if __name__ == "__main__":
    main()
