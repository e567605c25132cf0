from __future__ import annotations

DOCUMENTATION = """
module: apt_packages
short_description: Install the Debian packages that are missing, and start no service
description:
  - Unlike M(ansible.builtin.apt), it needs no python3-apt, and it reads only dpkg's database when nothing is missing.
  - It installs no recommended packages and removes none. It updates the package lists only if something is missing.
author: The suribench maintainers
options:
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


def main() -> None:
    module = AnsibleModule(
        argument_spec={"names": {"type": "list", "elements": "str", "required": True}, "release": {"type": "str"}},
        supports_check_mode=True,
    )
    module.get_bin_path("apt-get", required=True)
    try:
        missing = sorted(set(module.params["names"]) - apt.installed())
        if missing and not module.check_mode:
            apt.update_lists()
            apt.install(missing, module.params["release"])
    except HostError as error:
        module.fail_json(msg=str(error))
    diff = {"before": "", "after": "".join(f"{name}\n" for name in missing)}
    module.exit_json(changed=bool(missing), missing=missing, diff=diff)


if __name__ == "__main__":
    main()
