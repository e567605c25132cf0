"""The controller's part of playbooks/check.yml."""

from __future__ import annotations

import json
from pathlib import Path

from ..plugin_utils.actions import ControllerAction, Result, say
from ..plugin_utils.check import text
from ..plugin_utils.check.anonymous import bug_report
from ..plugin_utils.check.verdicts import judge_setups, judge_tunings, receiver_alone


class ActionModule(ControllerAction):
    _supports_check_mode = True

    def receiver(
        self, survey: dict, tuning_profiles: dict, kernel_arguments: list[str], allow_reboot: bool, mtu: int
    ) -> Result:
        hosts = receiver_alone(self.host, survey["host"], tuning_profiles, kernel_arguments, allow_reboot, mtu)
        return say(text.of_receiver(self.host, survey, judge_tunings(hosts), judge_setups(hosts)))

    def sender(self, survey: dict) -> Result:
        return say(text.of_sender(self.host, survey))

    def save(self, file: str, surveys: dict) -> Result:
        path, groups = Path(file).expanduser().absolute(), self.variables["groups"]
        path.write_text(json.dumps(bug_report(surveys, groups.get("receivers", [])), indent=1) + "\n")
        return say([f"Saved what was read on {', '.join(surveys)} in {path}, without names or addresses."])
