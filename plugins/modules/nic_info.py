"""Describe test interfaces."""

from __future__ import annotations

DOCUMENTATION = r"""
module: nic_info
short_description: Describe test interfaces, and refuse unsafe ones
description:
  - Fails if an interface is missing, or carries the SSH connection or a default route.
  - Returns no counters, so two calls agree unless something was changed.
  - Works without ethtool, and then leaves out what only ethtool knows.
author: The suribench maintainers
requirements: [iproute2]
attributes:
  check_mode:
    description: Changes nothing.
    support: full
options:
  names:
    description: The interfaces.
    type: list
    elements: str
    required: true
    aliases: [name]
"""

EXAMPLES = r"""
- name: Describe the test interfaces
  suribench.lab.nic_info:
    names: [eth2, eth3]
  register: described
"""

RETURN = r"""
nics:
  description:
    - One entry for each name, in order.
    - Each has C(name), C(driver), C(firmware), C(bus), C(speed) in Mbit/s, C(carrier), C(mtu) and C(settings).
  returned: success
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.guard import refuse_unsafe
from ..module_utils.nic import read_nic


def main() -> None:
    module = AnsibleModule(
        argument_spec={"names": {"type": "list", "elements": "str", "required": True, "aliases": ["name"]}},
        supports_check_mode=True,
    )
    try:
        for name in module.params["names"]:
            refuse_unsafe(name)
        module.exit_json(changed=False, nics=[read_nic(name) for name in module.params["names"]])
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
