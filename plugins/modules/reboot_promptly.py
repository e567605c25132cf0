# GNU General Public License v3.0 or later; see LICENSE.
"""The manual of the action reboot_promptly."""

DOCUMENTATION = """
module: reboot_promptly
short_description: Reboot a Debian or Ubuntu host, and go on as soon as it is back
description:
  - Like M(ansible.builtin.reboot) it waits for a new boot id, but it gathers no facts and asks every second.
author: The suribench maintainers (!UNKNOWN)
options:
  reboot_command: {description: The command., type: str, default: /sbin/shutdown -r now}
  test_command: {description: A command that succeeds once the host is ready., type: str, default: whoami}
  reboot_timeout: {description: Seconds for the boot and again for O(test_command)., type: int, default: 600}
"""

EXAMPLES = """
- name: Reboot
  suribench.lab.reboot_promptly:
    reboot_command: /sbin/reboot
"""

RETURN = """
elapsed: {description: The seconds that it took., type: int, returned: success}
"""
