# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: suricata_info
short_description: Describe the Suricata builds on a host
description: Says which of the wanted builds are missing, and describes the others.
author: The suribench maintainers (!UNKNOWN)
options:
  builds:
    description: The wanted builds, as the filter C(suribench.lab.resolve_builds) gives them.
    type: list
    elements: dict
    required: true
  filters:
    description: The folder of the compiled eBPF filters.
    type: path
  xdp:
    description: Whether the filters are wanted.
    type: bool
    default: false
"""

EXAMPLES = """
- name: Look for the distribution's Suricata
  suribench.lab.suricata_info:
    builds: "{{ ['package'] | suribench.lab.resolve_builds({}) }}"
"""

RETURN = """
builds:
  description: The facts of each build that is installed, by name. See docs/reference/receiver.md.
  returned: success
  type: dict
missing:
  description: The names of the builds that are absent, unfinished or were installed from another definition.
  returned: success
  type: list
  elements: str
filters_missing:
  description: Whether filters that would serve one of the builds are damaged, or are wanted and absent.
  returned: success
  type: bool
machine:
  description: The host's architecture.
  returned: success
  type: str
"""

import platform
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.suricata.installed_builds import describe, filters_are_whole, is_installed


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "builds": {"type": "list", "elements": "dict", "required": True},
            "filters": {"type": "path"},
            "xdp": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    wanted, xdp = module.params["builds"], module.params["xdp"]
    filters = Path(module.params["filters"]) if module.params["filters"] else None
    try:
        builds = {build["name"]: describe(build, filters if xdp else None) for build in wanted if is_installed(build)}
    except HostError as error:
        module.fail_json(msg=str(error))
    missing = [build["name"] for build in wanted if build["name"] not in builds]
    filters_missing = (
        filters is not None
        and (xdp or filters.exists())
        and any(build["ebpf"] for build in builds.values())
        and not filters_are_whole(filters)
    )
    module.exit_json(builds=builds, missing=missing, filters_missing=filters_missing, machine=platform.machine())


if __name__ == "__main__":
    main()
