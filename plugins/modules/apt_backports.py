# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: apt_backports
short_description: Enable the distribution's backports from the mirror that the host already uses
description:
  - Changes nothing where backports are enabled already.
  - Takes its source away again if the mirror has no backports, so that apt keeps working.
author: The suribench maintainers (!UNKNOWN)
options:
  state:
    description: V(restored) removes the source that this module added, and none of the host's own.
    type: str
    choices: [present, restored]
    default: present
"""

EXAMPLES = """
- name: Enable backports
  suribench.lab.apt_backports:
"""

RETURN = """
release:
  description: The name by which apt knows the backports.
  returned: when O(state=present)
  type: str
  sample: trixie-backports
"""

from pathlib import Path
from typing import NamedTuple

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.common.sys_info import get_distribution_codename

from ..module_utils import apt
from ..module_utils.errors import HostError

SOURCE_FILE = Path("/etc/apt/sources.list.d/suribench-backports.sources")


class Index(NamedTuple):
    """One component of one of apt's sources. The last two come from its Release file."""

    uri: str
    release: str
    component: str
    origin: str
    codename: str


def indexes(*options: str) -> list[Index]:
    fields = "--format=$(REPO_URI)\t$(RELEASE)\t$(COMPONENT)\t$(ORIGIN)\t$(CODENAME)"
    listing = apt.run("apt-get", "indextargets", fields, *options, "Identifier: Packages")
    return [Index(*line.split("\t")) for line in listing.splitlines()]


def backports_source(known: list[Index], codename: str) -> str:
    # Other vendors name their suites after the distribution's too, and security updates have hosts of their own.
    own = [i for i in known if i.origin in ("Debian", "Ubuntu") and i.codename == codename and "-" not in i.release]
    if not own:
        raise HostError(
            f"None of this host's apt sources is a mirror of {codename}, so its backports cannot be found. "
            f"Add {codename}-backports to the sources yourself."
        )
    components = " ".join(dict.fromkeys(index.component for index in own if index.uri == own[0].uri))
    return f"Types: deb\nURIs: {own[0].uri}\nSuites: {codename}-backports\nComponents: {components}\n"


def enable(codename: str) -> None:
    with apt.fresh_lists():
        SOURCE_FILE.write_text(backports_source(indexes(), codename))
    SOURCE_FILE.chmod(0o644)
    with apt.fresh_lists():
        if all(index.release != f"{codename}-backports" for index in indexes()):
            SOURCE_FILE.unlink()
            raise HostError(
                f"This host's mirror does not serve {codename}-backports. Add a source that does, or do without: "
                'name a kernel that apt has in kernel_package, or a Suricata release such as "8".'
            )


def main() -> None:
    module = AnsibleModule(
        argument_spec={"state": {"type": "str", "choices": ["present", "restored"], "default": "present"}},
        supports_check_mode=True,
    )
    if module.params["state"] == "restored":
        added = SOURCE_FILE.exists()
        if added and not module.check_mode:
            SOURCE_FILE.unlink()
        module.exit_json(changed=added)
    codename = get_distribution_codename()
    release = f"{codename}-backports"
    try:
        missing = all(index.release != release for index in indexes("--no-release-info"))
        if missing and not module.check_mode:
            enable(codename)
    except HostError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=missing, release=release)


if __name__ == "__main__":
    main()
