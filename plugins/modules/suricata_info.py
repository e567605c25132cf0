from __future__ import annotations

DOCUMENTATION = """
module: suricata_info
short_description: Describe the Suricata builds on a host
description: Says which of the wanted builds are missing, and describes the others.
author: The suribench maintainers
options:
  builds:
    description: The wanted builds, as the filter C(suribench.lab.resolve_builds) gives them.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = """
- name: Look for the distribution's Suricata
  suribench.lab.suricata_info:
    builds: "{{ ['package'] | suribench.lab.resolve_builds({}) }}"
"""

RETURN = """
builds:
  description: The facts of each build that is installed, by name. See docs/builds.md.
  returned: success
  type: dict
missing:
  description: The names of the builds that are absent, unfinished or were installed from another definition.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.installed_builds import BuildError, describe, is_installed


def main() -> None:
    module = AnsibleModule(
        argument_spec={"builds": {"type": "list", "elements": "dict", "required": True}},
        supports_check_mode=True,
    )
    wanted = module.params["builds"]
    try:
        builds = {build["name"]: describe(build) for build in wanted if is_installed(build)}
    except BuildError as error:
        module.fail_json(msg=str(error))
    module.exit_json(builds=builds, missing=[build["name"] for build in wanted if build["name"] not in builds])


if __name__ == "__main__":
    main()
