# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action sweep_design."""

DOCUMENTATION = """
module: sweep_design
short_description: Fit each cell to the hosts, and render its configuration
description:
  - Fails if a host or a build cannot do what a cell asks.
  - Runs on the controller, as a step of the role C(sweep).
author: The suribench maintainers (!UNKNOWN)
options:
  template: {description: "The template of suricata.yaml.", type: str, required: true}
  receiver: {description: "The receiver's name.", type: str, required: true}
  sender: {description: "The sender's name.", type: str, required: true}
  more_senders: {description: "Any further senders' names.", type: list, elements: str}
  facts: {description: "What M(suribench.lab.host_info) returned, by host name.", type: dict, required: true}
  builds: {description: "The fact C(suricata_build_facts).", type: dict, required: true}
  tuning_profiles: {description: "The user's own profiles.", type: dict}
  kernel_arguments: {description: "The kernel arguments of every cell.", type: list, elements: str}
  allow_reboot: {description: "Whether the receiver may be rebooted.", type: bool}
  shared_machine: {description: "Whether the hosts are guests of one machine.", type: bool}
"""

EXAMPLES = """
- name: Fit each cell to the hosts, and render its configuration
  suribench.lab.sweep_design:
    template: suricata.yaml.j2
    receiver: sensor
    sender: generator
    facts: "{{ facts }}"
    builds: "{{ suricata_build_facts }}"
"""
