"""How the private modules answer."""

from __future__ import annotations

import base64
import errno
from pathlib import Path
from typing import Any, Callable

from ..errors import HostError
from .folders import STATE

# A larger archive gets a transfer of its own. A smaller one is quicker to return inside the module's result.
INLINE_BYTES = 1 << 20
ORDER: dict[str, Any] = {"order": {"type": "dict", "required": True}}
DEST: dict[str, Any] = {"dest": {"type": "path"}}


def answer(module: Any, job: Callable[[], dict[str, Any] | None]) -> None:
    """End the module with the job's result. The action `_fetching` stores an `archive` in it."""
    try:
        result = {"changed": True, **(job() or {})}
    except HostError as error:
        module.fail_json(msg=str(error))
    except OSError as error:
        full = f"The disk of {STATE} is full. Make room, and run the same command again."
        module.fail_json(msg=full if error.errno == errno.ENOSPC else str(error))
    if "archive" in result and (archive := Path(result["archive"])).stat().st_size <= INLINE_BYTES:
        result["content"] = base64.b64encode(archive.read_bytes()).decode()
    module.exit_json(**result)
