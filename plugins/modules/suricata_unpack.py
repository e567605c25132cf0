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
    description: Where to take it from, as C(apt-get --target-release) understands it.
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
version:
  description: The package's version.
  returned: success
  type: str
"""

import tempfile
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import apt
from ..module_utils.errors import HostError


def unpack(name: str, version: str | None, release: str | None, prefix: Path) -> tuple[str, list[str]]:
    """Returns the version that it unpacked, and that package's dependencies."""
    version = version or apt.candidate(name, release)
    if version is None:
        raise HostError(
            f"This host's apt sources have no package {name}. Debian 12 and Ubuntu 20.04 ship no Suricata, and "
            'other Ubuntu releases keep it in universe. Set the factor `suricata` to a release such as "8", '
            "or to an entry of suricata_builds with `backports: true` or a `ppa`."
        )
    with tempfile.TemporaryDirectory() as folder:
        archive = str(apt.download(name, version, Path(folder)))
        prefix.mkdir(parents=True, exist_ok=True)
        apt.run("dpkg-deb", "--extract", archive, str(prefix))
        depends = apt.run("dpkg-deb", "--field", archive, "Depends")
    return version, [relation.strip() for relation in depends.split(",") if relation.strip()]


def install_libraries(relations: list[str], release: str | None) -> None:
    # Builds share these, so they come from backports or a PPA only where the distribution's are too old.
    try:
        apt.plan(relations, None)
    except HostError:
        apt.install(relations, release)
    else:
        apt.install(relations)


def unpack_suricata(package: str, version: str | None, release: str | None, prefix: Path) -> str:
    apt.update_lists()
    version, relations = unpack(package, version, release, prefix)
    libhtp = next((relation for relation in relations if relation.startswith("libhtp")), None)
    if libhtp is None:
        install_libraries(relations, release)
        return version
    relations.remove(libhtp)
    relations += unpack(libhtp.split()[0], None, release, prefix)[1]
    install_libraries([*relations, "patchelf"], release)
    folder = next(prefix.rglob("libhtp*.so.*")).parent
    apt.run("patchelf", "--set-rpath", str(folder), str(prefix / "usr/bin/suricata"))
    return version


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "package": {"type": "str", "required": True},
            "version": {"type": "str"},
            "release": {"type": "str"},
            "prefix": {"type": "path", "required": True},
        }
    )
    params = module.params
    try:
        version = unpack_suricata(params["package"], params["version"], params["release"], Path(params["prefix"]))
    except HostError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=True, version=version)


if __name__ == "__main__":
    main()
