"""What the sweep's action plugins share."""

from __future__ import annotations

import os
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from ansible import constants
from ansible.plugins.action import ActionBase

from ....analysis.suribench.record import InputError as StoredInputError
from ..errors import InputError


def plain(value: Any) -> Any:
    """Ansible's lazy containers and tagged scalars as Python's own."""
    if isinstance(value, Mapping):
        return {plain(str(key)): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, str):
        return value.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return next((kind(value) for kind in (bool, int, float) if isinstance(value, kind)), value)


class Step(ActionBase):
    """A task that runs on the controller. What it returns as `say` is shown to the user."""

    _requires_connection = False
    ARGUMENTS: ClassVar[dict[str, dict[str, Any]]] = {}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, args = self.validate_argument_spec(self.ARGUMENTS)
        try:
            result = self.perform(plain(args), task_vars or {})
            # The flag makes Ansible's own callback print the result too.
            return {"changed": False, **result, "_ansible_verbose_always": "say" in result}
        except (InputError, StoredInputError) as error:
            return {"failed": True, "msg": str(error)}
        except OSError as error:
            return {"failed": True, "msg": f"On the controller: {error}. Mend that, and run the same command again."}

    @property
    def playbook_pid(self) -> int:
        return os.getppid()

    # As a variable, a plan of thousands of cells would be copied for every task. The folder is private to this run.
    def keep(self, name: str, value: object) -> None:
        Path(constants.DEFAULT_LOCAL_TMP, f"suribench-{name}").write_bytes(pickle.dumps(value))

    def kept(self, name: str) -> Any:
        return pickle.loads(Path(constants.DEFAULT_LOCAL_TMP, f"suribench-{name}").read_bytes())
