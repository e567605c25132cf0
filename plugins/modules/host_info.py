# GNU General Public License v3.0 or later; see LICENSE.
"""Describe a host."""

from __future__ import annotations

DOCUMENTATION = r"""
module: host_info
short_description: Describe a host's CPUs, kernel and test interfaces
description:
  - Returns what P(suribench.lab.plan_tuning#filter) plans from. Run it as root.
  - Fails if an interface is missing, or carries the SSH connection or a default route.
  - Returns no counters. Tuning changes only an interface's C(settings), C(originals) and C(queue_irqs).
author: The suribench maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Changes nothing.
    support: full
options:
  nics:
    description: The test interfaces.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Describe the host
  suribench.lab.host_info:
    nics: [eth2, eth3]
  register: described
"""

RETURN = r"""
host:
  description: The description.
  returned: success
  type: dict
  contains:
    kernel: {description: The running release., type: str}
    is_container: {description: Whether the kernel belongs to another machine., type: bool}
    can_load_bpf: {description: Whether root may lock the memory that Suricata wants for a filter., type: bool}
    kvm: {description: Whether KVM can make a machine., type: bool}
    cgroup_controllers: {description: "Which of C(memory) and C(cpuset) it can enforce.", type: list}
    cgroup_swappiness: {description: "Whether cgroups, of version 1, override the sysctl.", type: bool}
    installed_kernels: {description: The releases that it can boot., type: list}
    mitigations: {description: The kernel's word on each CPU vulnerability., type: dict}
    virtualization: {description: "Its hypervisor, clock source and the CPU flags that matter to guests.", type: dict}
    ethtool: {description: Whether ethtool is installed; without it no abilities are seen., type: bool}
    vendor: {description: The CPU's vendor., type: str}
    model: {description: The CPU's model., type: str}
    memory_mib: {description: Memory to the nearest 64 MiB., type: int}
    cpus: {description: "Each online CPU's C(id), NUMA C(node), C(package) and hyperthread C(siblings).", type: list}
    possible_cpus: {description: The number of CPUs that the kernel keeps room for in this boot., type: int}
    kernel_max_cpus: {description: The number of CPUs that the kernel was built for., type: int}
    governors: {description: The frequency governors on offer., type: list}
    idle_states: {description: The number of idle states., type: int}
    machine_id: {description: Tells hosts apart., type: str}
    product: {description: The machine's maker and model., type: str}
    os: {description: The distribution., type: str}
    kernel_args: {description: The kernel's command line., type: list}
    grub: {description: Whether it boots through GRUB., type: bool}
    grub_boots_once: {description: Whether GRUB can clear the choice of one boot., type: bool}
    booted_at: {description: When the kernel booted; containers on one kernel agree on it., type: str}
    tcpreplay: {description: Its version if it is installed., type: str}
    nics:
      description: Each interface's driver, link, C(settings), C(originals), C(node), C(abilities) and C(queue_irqs).
      type: list
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.guard import refuse_unsafe
from ..module_utils.host_info import read_host
from ..module_utils.identity import read_identity


def main() -> None:
    module = AnsibleModule(
        argument_spec={"nics": {"type": "list", "elements": "str", "required": True}}, supports_check_mode=True
    )
    try:
        for name in module.params["nics"]:
            refuse_unsafe(name)
        module.exit_json(changed=False, host={**read_host(module.params["nics"]), **read_identity()})
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
