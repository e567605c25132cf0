# GNU General Public License v3.0 or later; see LICENSE.
"""One line per trial, instead of pages of task names."""

from __future__ import annotations

DOCUMENTATION = """
name: progress
type: stdout
short_description: Show what changes, one line per trial, and one message per failure
description: With C(-v) or C(--diff), the output is that of Ansible's default callback.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [default_callback, result_format_callback]
"""

from typing import Any

from ansible import constants, context
from ansible.plugins.callback.default import CallbackModule as DefaultCallback

from ..plugin_utils.head_start import take_head_start

DEBUG = ("debug", "ansible.builtin.debug")
# Changes by this role, or by any role within a trial, are not shown: each trial has its own line.
QUIET_ROLE = "suribench.lab.sweep : "


class CallbackModule(DefaultCallback):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "suribench.lab.progress"

    def __init__(self) -> None:
        super().__init__()
        # No other plugin of ours runs in Ansible's main process before the first task.
        take_head_start()
        self._said: set[str] = set()
        if self._display.verbosity or context.CLIARGS.get("diff"):
            return
        for event in ("playbook_on_play_start", "playbook_on_task_start", "playbook_on_handler_task_start"):
            setattr(self, f"v2_{event}", self._ignore)
        for event in ("playbook_on_include", "playbook_on_no_hosts_matched", "playbook_on_no_hosts_remaining"):
            setattr(self, f"v2_{event}", self._ignore)
        for event in (
            "on_skipped",
            "item_on_ok",
            "item_on_skipped",
            "item_on_failed",
            "retry",
            "on_async_poll",
            "on_async_ok",
        ):
            setattr(self, f"v2_runner_{event}", self._ignore)
        for event, handler in (
            ("on_ok", self._show_success),
            ("on_failed", self._show_failure),
            ("on_unreachable", self._show_failure),
        ):
            setattr(self, f"v2_runner_{event}", handler)

    def _ignore(self, *args: Any, **kwargs: Any) -> None:
        pass

    def _show_success(self, result: Any) -> None:
        self._handle_warnings(result.result)
        quiet = result.task.get_name().startswith(QUIET_ROLE) or "__sweep_order" in result.task.get_vars()
        if "say" in result.result:
            self._display.display(
                result.result["say"], color=constants.COLOR_WARN if result.result.get("warn") else None
            )
        elif result.task.action in DEBUG:
            for shown in result.result.get("results", [result.result]):
                message = shown.get("msg", "")
                for line in message if isinstance(message, list) else str(message).splitlines():
                    self._display.display(f"{self._host(result)}: {line}")
        elif result.is_changed() and not quiet:
            would = " (would change)" if result.task.check_mode else ""
            self._display.display(f"{self._host(result)}: {result.task.name}{would}", color=constants.COLOR_CHANGED)

    def _show_failure(self, result: Any, ignore_errors: bool = False) -> None:
        if ignore_errors or "follows_an_error" in result.task.tags:
            return
        if "say" in result.result:
            self._display.display(result.result["say"])
        failures = [item for item in result.result.get("results", []) if isinstance(item, dict) and item.get("failed")]
        for failure in failures or [result.result]:
            details = [str(failure.get(key) or "").strip() for key in ("msg", "stderr", "module_stderr")]
            where = f"{self._host(result)}: " if result.host.name != "localhost" else ""
            message = f"ERROR: {where}{' '.join(filter(None, details)) or result.task.name}"
            if message not in self._said:
                self._said.add(message)
                self._display.display(message, color=constants.COLOR_ERROR)

    def _host(self, result: Any) -> str:
        delegated = result.result.get("_ansible_delegated_vars", {}).get("ansible_delegated_host")
        return delegated or result.task.delegate_to or result.host.name
