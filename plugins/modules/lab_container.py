# GNU General Public License v3.0 or later; see LICENSE.
"""Boot or end one system container of the embedded lab."""

from __future__ import annotations

DOCUMENTATION = """
module: lab_container
short_description: Boot or end a system container in namespaces of its own
description:
  - The container's network and mount namespaces have no name, so nothing outlives its processes.
  - Where PID 1 is systemd, it runs as a transient service. Elsewhere it gets a cgroup made by this module.
author: The suribench maintainers (!UNKNOWN)
options:
  name: {description: Names the service or cgroup., type: str, required: true}
  state: {description: Whether it runs., type: str, choices: [started, stopped], required: true}
  root: {description: The root file system., type: path}
  hostname: {description: The container's host name., type: str}
  bind: {description: "A folder to share, as C(OUTSIDE:INSIDE).", type: str}
"""

EXAMPLES = """
- name: End a host
  suribench.lab.lab_container:
    name: embedded-receiver
    state: stopped
"""

RETURN = """
pid:
  description: A process in the container's network namespace; it lasts over reboots.
  type: int
  returned: when started
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.lab_container import DEADLINE_S, PID_1_IS_SYSTEMD, Cgroup, Service, boot_command, supervisor
from ..module_utils.waiting import wait_until


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "name": {"type": "str", "required": True},
            "state": {"type": "str", "choices": ["started", "stopped"], "required": True},
            "root": {"type": "path"},
            "hostname": {"type": "str"},
            "bind": {"type": "str"},
        },
        required_if=[("state", "started", ["root", "hostname", "bind"])],
    )
    name = f"suribench-{module.params['name']}"
    container = Service(module, name) if PID_1_IS_SYSTEMD else Cgroup(name)
    was_running = bool(container.pids())
    if module.params["state"] == "stopped":
        container.stop()
        module.exit_json(changed=was_running)
    if not was_running:
        container.start(boot_command(module.params))
    pid = wait_until(lambda: supervisor(container.pids()), DEADLINE_S)
    if not pid:
        module.fail_json(
            msg=f"The container {name} did not start. The embedded lab needs root, cgroups and namespaces."
        )
    module.exit_json(changed=not was_running, pid=pid)


if __name__ == "__main__":
    main()
