"""The controller's half of each module that ends with an archive of logs. meta/runtime.yml names them."""

from __future__ import annotations

import base64
import contextlib
import tarfile
import time
from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.archives import unpack_logs
from ..plugin_utils.errors import InputError
from ..plugin_utils.onlooker import watching


class ActionModule(ActionBase):
    """Fetching in the same task spares each trial two starts of Python on the hosts."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        args = self._task.args
        log = Path(args.get("dest") or "", f"controller-{time.monotonic_ns()}.jsonl")
        is_watched = args.get("dest") and args.get("order", {}).get("shared_kernel")
        with watching(log) if is_watched else contextlib.nullcontext():
            result = self._execute_module(task_vars=task_vars)
        if "archive" in result and args.get("dest"):
            try:
                self._fetch(result["archive"], result.pop("content", None), Path(args["dest"]))
            except (InputError, OSError, tarfile.TarError) as error:
                why = f"The logs could not be stored on the controller ({error}), and stay on the host."
                return {"failed": True, "msg": f"{why} Mend that, and run the same command again."}
        return result

    def _fetch(self, remote: str, content: str | None, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        archive = folder / "fetched.tar"
        if content:
            archive.write_bytes(base64.b64decode(content))
        else:
            self._connection.fetch_file(remote, str(archive))
        unpack_logs(archive, folder)
        archive.unlink()
