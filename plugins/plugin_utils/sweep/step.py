"""What the sweep's action plugins share."""

from __future__ import annotations

import os
import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

from ansible import constants
from ansible.plugins.action import ActionBase

from ...module_utils.locking import locked
from ..errors import InputError

# What is kept once for each receiver.
OF_EACH_PAIR = ("design", "provenance")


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
        __, args = self.validate_argument_spec(self.ARGUMENTS)
        self.host = str((task_vars or {})["inventory_hostname"])
        try:
            result = self.perform(plain(args), task_vars or {})
            # The flag makes Ansible's own callback print the result too.
            return {"changed": False, **result, "_ansible_verbose_always": "say" in result}
        except InputError as error:
            return {"failed": True, "msg": str(error)}
        except OSError as error:
            return {"failed": True, "msg": f"On the controller: {error}. Mend that, and run the same command again."}

    # As a variable, a plan of thousands of cells would be copied for every task. The folder is private to this run.
    def kept_file(self, name: str, receiver: str | None = None) -> Path:
        owner = f"-{quote(receiver or self.host, safe='')}" if name in OF_EACH_PAIR else ""
        return Path(constants.DEFAULT_LOCAL_TMP, f"suribench-{name}{owner}")

    def keep(self, name: str, value: object) -> None:
        partial = self.kept_file(name).with_name(f"partial-{os.getpid()}")
        partial.write_bytes(pickle.dumps(value))
        partial.replace(self.kept_file(name))

    def kept(self, name: str, receiver: str | None = None) -> Any:
        return pickle.loads(self.kept_file(name, receiver).read_bytes())

    @contextmanager
    def changing(self, name: str) -> Iterator[Any]:
        """Change what is kept, while the other pairs' tasks wait."""
        with locked(constants.DEFAULT_LOCAL_TMP):
            value = self.kept(name)
            yield value
            self.keep(name, value)
