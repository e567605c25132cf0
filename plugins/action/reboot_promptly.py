"""Reboot a host, without the seconds that Ansible's own action spends around each reboot."""

from __future__ import annotations

import time
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils.waiting import wait_until

BOOT_ID = "cat /proc/sys/kernel/random/boot_id"
OPTIONS = {
    "reboot_command": {"type": "str", "default": "/sbin/shutdown -r now"},
    "test_command": {"type": "str", "default": "whoami"},
    "reboot_timeout": {"type": "int", "default": 600},
}


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        __, args = self.validate_argument_spec(OPTIONS)
        if self._connection.transport == "local":
            raise AnsibleActionFail("With a local connection, this would reboot the controller.")
        if self._task.check_mode:
            return {"changed": True, "elapsed": 0}
        began, timeout = time.monotonic(), args["reboot_timeout"]
        if not (before := self._answer(BOOT_ID)):
            raise AnsibleActionFail("The host's boot id cannot be read, so it was not rebooted.")
        if (done := self._try(args["reboot_command"])) and done["rc"]:
            raise AnsibleActionFail(f"The host refused to reboot: {done['stderr'] or done['stdout']}")

        def is_back() -> bool:
            # A connection from before the reboot may hang.
            self._connection.reset()
            return self._answer(BOOT_ID) not in (None, "", before)

        if not wait_until(is_back, timeout, interval=1):
            raise AnsibleActionFail(
                f"The host was not back {timeout} s after its reboot. Look at its console, and reset it."
            )
        if not wait_until(lambda: self._answer(args["test_command"]) is not None, timeout, interval=1):
            raise AnsibleActionFail(f"The host was still starting after {timeout} s. See `systemctl list-jobs` on it.")
        return {"changed": True, "elapsed": round(time.monotonic() - began)}

    def _answer(self, command: str) -> str | None:
        done = self._try(command)
        return done["stdout"].strip() if done and not done["rc"] else None

    def _try(self, command: str) -> dict[str, Any] | None:
        """Run a command on the host. Return None if the connection fails, as it may during a reboot."""
        try:
            return self._low_level_execute_command(command)
        except AnsibleError:
            return None
