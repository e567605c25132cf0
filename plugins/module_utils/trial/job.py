"""How the modules of a trial run their job, and answer."""

from __future__ import annotations

import base64
import errno
import os
import pickle
import traceback
from pathlib import Path
from typing import Any, Callable

from ..errors import HostError
from .folders import STATE

# A larger archive is fetched by a transfer of its own, which costs a small one more than all its bytes.
INLINE_BYTES = 1 << 20
# The options that the controller's half of a module reads.
FETCHING: dict[str, Any] = {"dest": {"type": "path"}, "shared_kernel": {"type": "bool", "default": False}}


def run_job(module: Any, job: Callable[[], dict[str, Any]]) -> None:
    """End the module with the result of a job that runs in a process of its own.

    Mitogen runs all modules in one interpreter, beside a thread. A job blocks signals, forks and may be killed.
    """
    with open(os.memfd_create("answer"), "w+b") as answer:  # noqa: PTH123
        pid = os.fork()
        if not pid:
            try:
                _leave_connection(answer.fileno())
                pickle.dump(_outcome(job), answer)
                answer.flush()
            finally:
                os._exit(0)
        killed = os.waitpid(pid, 0)[1]
        answer.seek(0)
        result = {"failed": True, "msg": "The task's process was killed."} if killed else pickle.load(answer)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(changed=True, **result)


def _leave_connection(kept: int) -> None:
    """What the job leaves running must not hold the connection open."""
    null = os.open(os.devnull, os.O_RDWR)
    for number in {int(entry.name) for entry in Path("/proc/self/fd").iterdir()} - {kept, null}:
        os.dup2(null, number)


def _outcome(job: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    try:
        result = job()
    except HostError as error:
        return {"failed": True, "msg": str(error)}
    except Exception as error:
        if getattr(error, "errno", None) == errno.ENOSPC:
            return {"failed": True, "msg": f"The disk of {STATE} is full. Make room, and run the same command again."}
        return {"failed": True, "msg": f"{type(error).__name__}: {error}", "exception": traceback.format_exc()}
    if "archive" in result and (archive := Path(result["archive"])).stat().st_size <= INLINE_BYTES:
        result["content"] = base64.b64encode(archive.read_bytes()).decode()
    return result
