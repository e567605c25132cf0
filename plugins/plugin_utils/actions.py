"""What the actions that run on the controller share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

from ansible.plugins.action import ActionBase

from .ansible_internals import ALWAYS_SHOWN
from .errors import InputError

Result = dict[str, Any]


def plain(value: Any) -> Any:
    """Convert Ansible's lazy containers and tagged scalars to plain Python values."""
    if isinstance(value, Mapping):
        return {plain(str(key)): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, str):
        return value.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return next((kind(value) for kind in (bool, int, float) if isinstance(value, kind)), value)


def say(lines: list[str], warn: bool = False) -> Result:
    """The part of a result that is shown to the user."""
    return {"say": "\n".join(lines), "warn": warn, ALWAYS_SHOWN: True} if any(lines) else {}


class ControllerAction(ActionBase):
    """The option `step` names a method, whose annotated parameters are the task's other options."""

    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        self.variables = task_vars or {}
        self.host = str(self.variables["inventory_hostname"])
        step = getattr(self, self._task.args["step"])
        options = {name: _option(kind) for name, kind in get_type_hints(step).items() if name != "return"}
        __, args = self.validate_argument_spec({"step": _option(str), **options})
        try:
            return {"changed": False, **step(**{name: plain(args[name]) for name in options})}
        except InputError as error:
            return {"failed": True, "msg": str(error)}
        except OSError as error:
            return {"failed": True, "msg": f"On the controller: {error}. Mend that, and run the same command again."}


def _option(kind: Any) -> dict[str, Any]:
    """Convert an option to its annotated type, since a value such as -e sweep_attempts=2 arrives as text."""
    if is_typeddict(kind):
        return {**_option(dict), "options": {name: _option(part) for name, part in get_type_hints(kind).items()}}
    elements = {"elements": _option(get_args(kind)[0])["type"]} if get_origin(kind) is list else {}
    return {"type": (get_origin(kind) or kind).__name__.lower(), "required": True, **elements}
