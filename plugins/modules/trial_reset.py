"""End and delete what earlier trials left on a host."""

from __future__ import annotations

DOCUMENTATION = """
module: trial_reset
short_description: End and delete what earlier trials left on a host
description:
  - Ends only processes that suribench started, by their recorded ids.
  - Fails on a receiver where another Suricata is running, and leaves that one alone.
author: The suribench maintainers
options:
  role: {description: What the host is., type: str, choices: [receiver, sender], required: true}
  interfaces: {description: Its test interfaces., type: list, elements: str, required: true}
"""

EXAMPLES = """
- name: Reset the sender
  suribench.lab.trial_reset:
    role: sender
    interfaces: [tx0]
"""

RETURN = ""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.trial.reset import reset


def main() -> None:
    module = AnsibleModule(
        {
            "role": {"type": "str", "choices": ["receiver", "sender"], "required": True},
            "interfaces": {"type": "list", "elements": "str", "required": True},
        }
    )
    try:
        module.exit_json(changed=reset(module.params["role"], module.params["interfaces"]))
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
