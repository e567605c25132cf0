# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: apt_packages
short_description: Install the Debian packages that are missing, and start no service
description:
  - Unlike M(ansible.builtin.apt), it needs no python3-apt, and it reads only dpkg's database when nothing is missing.
  - It installs no recommended packages and removes none. It updates the package lists only if something is missing.
author: The suribench maintainers (!UNKNOWN)
options:
  for_programs:
    description: "For each program, the package to install if no other package has brought it."
    type: dict
    default: {}
  idle_services:
    description: Units that the packages would start at each boot. Those that are new to the host stay disabled.
    type: list
    elements: str
    default: []
  names:
    description: Package names.
    type: list
    elements: str
    required: true
  release:
    description: The release to prefer for what is missing, such as V(trixie-backports).
    type: str
"""

EXAMPLES = """
- name: Install tcpreplay
  suribench.lab.apt_packages:
    names: [tcpreplay]
"""

RETURN = """
missing:
  description: The packages that were missing.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import apt
from ..module_utils.errors import HostError
from ..module_utils.settings import system


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "names": {"type": "list", "elements": "str", "required": True},
            "release": {"type": "str"},
            "for_programs": {"type": "dict", "default": {}},
            "idle_services": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    module.get_bin_path("apt-get", required=True)
    try:
        missing = sorted(set(module.params["names"]) - apt.installed())
        lacking = {
            name: package for name, package in module.params["for_programs"].items() if not system.installed(name)
        }
        if (missing or lacking) and not module.check_mode:
            with apt.fresh_lists(), apt.never_enabled(module.params["idle_services"]):
                if missing:
                    apt.install(missing, module.params["release"])
                for name, package in lacking.items():
                    # An earlier package may have brought this program.
                    if not system.installed(name):
                        apt.install([package], module.params["release"])
        missing += lacking.values()
    except HostError as error:
        module.fail_json(msg=str(error))
    diff = {"before": "", "after": "".join(f"{name}\n" for name in missing)}
    module.exit_json(changed=bool(missing), missing=missing, diff=diff)


if __name__ == "__main__":
    main()
