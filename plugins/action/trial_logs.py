"""Run module trial_logs, and fetch its logs."""

from __future__ import annotations

from ..plugin_utils.sweep.fetching import FetchingAction


class ActionModule(FetchingAction):
    pass
