# GNU General Public License v3.0 or later; see LICENSE.
"""Set up test interfaces."""

from __future__ import annotations

DOCUMENTATION = r"""
module: nic
short_description: Set the link, offloads, queues and RSS of test interfaces
description:
  - Brings each interface up, changes the settings that differ, and reads them back.
  - Saves a setting's original value on the host before changing it.
    A setting that was changed earlier and is not asked for now returns to its original, unless it is in O(keep).
  - Refuses an interface that carries the SSH connection or a default route, before it changes any.
    So it does with one on which netplan, systemd-networkd or NetworkManager would send.
author: The suribench maintainers (!UNKNOWN)
requirements: [iproute2, ethtool]
attributes:
  check_mode:
    description: Where ethtool is not installed yet, the settings behind it are left out.
    support: full
  diff_mode:
    description: Shows each setting that changes.
    support: full
options:
  names:
    description: The interfaces.
    type: list
    elements: str
    required: true
    aliases: [name]
  state:
    description: V(restored) returns every setting to its original and ignores the other options.
    type: str
    choices: [present, restored]
    default: present
  quiet:
    description: V(true) turns off IPv6, ARP and multicast, so that the host sends nothing of its own.
    type: bool
  promiscuous:
    description: Whether frames for other hosts are received.
    type: bool
  mtu:
    description: The MTU.
    type: int
  offloads:
    description: V(false) turns off checksum, segmentation, merging and VLAN offloads, and the VLAN filter.
    type: bool
  pause:
    description: V(false) turns off pause frames and their negotiation.
    type: bool
  queues:
    description: The number of queues. The indirection table is spread equally over them.
    type: int
  rss_key:
    description:
      - V(symmetric), V(driver) for the key that the NIC was found with, or bytes such as V(6d:5a:...).
      - A NIC that hashes symmetrically under any key keeps its own for V(symmetric).
      - Also turns on C(rxhash) and C(ntuple) where the NIC has them.
    type: str
  hash_fields:
    description: What RSS hashes for TCP and UDP; addresses alone, or addresses and ports.
    type: str
    choices: [sd, sdfn]
  ring:
    description: Descriptors in each receive ring.
    type: int
  coalescing:
    description: Interrupt coalescing on receive.
    type: dict
    suboptions:
      adaptive:
        description: Whether the driver adapts the interval to the load.
        type: bool
      usecs:
        description: The interval in microseconds.
        type: int
  optional:
    description:
      - Options that are reported in RV(not_applied) if the NIC cannot take them. Any other fails the task.
      - Offloads that merge frames are never optional.
    type: list
    elements: str
    choices: [offloads, pause, hash_fields, ring, coalescing]
    default: []
  keep:
    description: Options that another task manages, and that this one therefore leaves as they are.
    type: list
    elements: str
    choices: [quiet, promiscuous, mtu, offloads, pause, queues, rss_key, hash_fields, ring, coalescing]
    default: []
"""

EXAMPLES = r"""
- name: Spread both directions of each flow to the same one of 14 queues
  suribench.lab.nic:
    name: eth3
    offloads: false
    queues: 14
    rss_key: symmetric
    hash_fields: sdfn
    ring: 512
    optional: [ring]

- name: Put everything back
  suribench.lab.nic:
    name: eth3
    state: restored
"""

RETURN = r"""
not_applied:
  description: The optional settings that are not in force, each with the reason.
  returned: success
  type: list
  elements: str
  sample: ["eth3 offloads.rx cannot be False: it is fixed"]
not_restored:
  description: What V(restored) could not put back, each with the reason. The task then fails, having done the rest.
  returned: when O(state=restored)
  type: list
  elements: str
ethtool:
  description: Whether ethtool is installed. Without it, only flags, MTU and IPv6 are seen and set.
  returned: success
  type: bool
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.guard import refuse_unsafe
from ..module_utils.network_managers import refuse_managed
from ..module_utils.nic import OPTIONS, restore_nic, wanted_nic
from ..module_utils.settings import system
from ..module_utils.settings.knob import Changes


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "names": {"type": "list", "elements": "str", "required": True, "aliases": ["name"]},
            "state": {"type": "str", "choices": ["present", "restored"], "default": "present"},
            **OPTIONS,
        },
        supports_check_mode=True,
    )
    restoring = module.params["state"] == "restored"
    changes = Changes()
    try:
        for name in module.params["names"]:
            refuse_unsafe(name)
            if not restoring:
                refuse_managed(name)
        for name in module.params["names"]:
            if restoring:
                changes.add(restore_nic(name, module.check_mode))
            else:
                changes.add(wanted_nic({**module.params, "name": name}).apply(module.check_mode))
    except HostError as error:
        module.fail_json(msg=str(error))
    if changes.not_restored:
        module.fail_json(msg="; ".join(changes.not_restored), **changes.as_result())
    module.exit_json(ethtool=system.installed("ethtool"), **changes.as_result())


if __name__ == "__main__":
    main()
