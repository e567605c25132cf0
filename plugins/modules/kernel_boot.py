# GNU General Public License v3.0 or later; see LICENSE.
"""Choose the kernel that a host boots, and its arguments."""

from __future__ import annotations

DOCUMENTATION = """
module: kernel_boot
short_description: Choose the kernel that a host boots, and its arguments
description:
  - Installs a kernel where needed and keeps our arguments in a GRUB drop-in, after the user's own. It never reboots.
  - A container refuses any change.
author: The suribench maintainers (!UNKNOWN)
options:
  state:
    description:
      - V(checked) only compares.
      - V(restored) leads back to the kernel that the host first ran. Once that runs, it removes those that we added.
    type: str
    choices: [present, checked, restored]
    default: present
  minimum: {description: "The oldest kernel version that will do, as a string.", type: raw, default: ""}
  package: {description: The package or metapackage whose kernel must run., type: str, default: ""}
  arguments: {description: Our kernel arguments., type: list, elements: str, default: []}
"""

EXAMPLES = """
- name: Prepare a kernel for CPU redirect
  suribench.lab.kernel_boot:
    minimum: "4.15"
    arguments: [isolcpus=2-7]
"""

RETURN = """
report: {description: "Wanted against actual, a line for each setting.", type: list, elements: str, returned: success}
drift: {description: The lines of the report that differ., type: list, elements: str, returned: success}
reboot_for: {description: The lines of the report that need a reboot., type: list, elements: str, returned: success}
needs_backports: {description: Whether the missing kernel is in Debian's backports., type: bool, returned: success}
release: {description: The running kernel., type: str, returned: success}
home: {description: "On a boot that a sweep asked for, the kernel to go back to.", type: str, returned: success}
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.kernel.goal import Goal


def describe(goal: Goal) -> dict[str, Any]:
    lines = [(row, f"{row['setting']}: wanted {row['wanted']}, actual {row['actual']}") for row in goal.compare()]
    missing = goal.to_install()
    return {
        "report": [line for __, line in lines],
        "drift": [line for row, line in lines if not row["ok"]],
        "reboot_for": [line for row, line in lines if row["reboot"]],
        "needs_backports": bool(missing and missing[1]),
        "release": goal.running,
        "home": goal.home,
    }


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "state": {"type": "str", "choices": ["present", "checked", "restored"], "default": "present"},
            "minimum": {"type": "raw", "default": ""},
            "package": {"type": "str", "default": ""},
            "arguments": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    state, minimum = module.params["state"], module.params["minimum"]
    if isinstance(minimum, float):
        module.fail_json(msg=f"Put kernel_minimum in quotes: YAML reads 5.10 as 5.1, and gave {minimum} here.")
    try:
        if state == "restored":
            goal = Goal(restore=True)
        else:
            goal = Goal(str(minimum or ""), module.params["package"] or "", module.params["arguments"] or [])
        changed = state != "checked" and (goal.would_change() if module.check_mode else goal.apply())
        module.exit_json(changed=changed, **describe(goal))
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
