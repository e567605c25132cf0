# GNU General Public License v3.0 or later; see LICENSE.
"""Have GRUB boot a kernel and arguments once."""

from __future__ import annotations

DOCUMENTATION = """
module: boot_once
short_description: Have GRUB boot a kernel and arguments once, or lead back from such a boot
description:
  - Adds a menu entry to GRUB's custom.cfg and picks it for the next boot. It never reboots.
author: The suribench maintainers (!UNKNOWN)
options:
  state:
    description:
      - V(prepared) picks the entry, unless the host already runs what it asks for.
      - V(confirmed), after the reboot, removes the entry and fails if anything else booted.
      - V(homeward) picks O(kernel), which the host ran before such boots, with the arguments of GRUB's menu.
      - V(returned), after that reboot, removes the entry and fails if anything else booted.
    type: str
    choices: [prepared, confirmed, homeward, returned]
    default: prepared
  kernel: {description: The release of an installed kernel., type: str, required: true}
  arguments: {description: Our kernel arguments., type: list, elements: str, default: []}
  home: {description: "The host's own boot, as the C(host) that M(suribench.lab.host_info) returned then.", type: dict}
  afresh: {description: Whether to pick the entry even if the host already runs it., type: bool, default: false}
"""

EXAMPLES = """
- name: Prepare a boot without mitigations
  suribench.lab.boot_once:
    kernel: "{{ described.host.kernel }}"
    arguments: [mitigations=off]
    home: "{{ described.host }}"
"""

RETURN = """
reboot_for: {description: "Why a reboot is due, if it is.", type: list, elements: str, returned: success}
"""

from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.kernel import grub, once


def reach(params: Mapping[str, Any]) -> list[str]:
    """Return why a reboot is due."""
    if params["state"] == "homeward":
        return ["a sweep has changed its kernel or arguments"] if once.prepare_return(params["kernel"]) else []
    if params["state"] == "returned":
        once.forget()
        once.confirm_return(params["kernel"])
        return []
    kernel, arguments = params["kernel"], grub.split_arguments(params["arguments"])
    home = once.CommandLine.of(params["home"]["kernel"], params["home"]["kernel_args"])
    if params["state"] == "confirmed":
        once.forget()
        once.confirm(kernel, arguments, home)
        return []
    if once.is_running(kernel, arguments) and not params["afresh"]:
        return []
    once.prepare(kernel, arguments, None if (kernel, arguments) == (home.kernel, home.ours) else home.kernel)
    return [f"kernel {kernel} with [{' '.join(arguments)}]"]


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "state": {
                "type": "str",
                "choices": ["prepared", "confirmed", "homeward", "returned"],
                "default": "prepared",
            },
            "kernel": {"type": "str", "required": True},
            "arguments": {"type": "list", "elements": "str", "default": []},
            "home": {"type": "dict"},
            "afresh": {"type": "bool", "default": False},
        },
        required_if=[("state", state, ["home"]) for state in ("prepared", "confirmed")],
    )
    try:
        reasons = reach(module.params)
        module.exit_json(changed=bool(reasons), reboot_for=reasons)
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
