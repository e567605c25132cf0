# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _offline_captures
short_description: (private) Write what a cell's replays would send into one capture, for Suricata to read
description: Each pass through the trace is dated after the one before. A file that exists is whole.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  captures: {description: The C(file) of each cell's traffic., type: list, elements: dict, required: true}
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks."
RETURN = ""

import os
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.disk import shortage
from ..module_utils.errors import HostError
from ..module_utils.frames import PCAP_HEADER
from ..module_utils.order import OfflineFile
from ..module_utils.trace_stream import TraceStream
from ..module_utils.trial.folders import TRACES
from ..module_utils.trial.job import answer


def write(capture: OfflineFile, folder: Path) -> None:
    stream, partial, began_us = TraceStream(folder, capture["stream"]), folder / ".offline-partial", 0
    with partial.open("wb") as target:
        target.write(PCAP_HEADER)
        for replay in capture["replays"]:
            target.writelines(chunk.content for chunk in stream.chunks(replay, began_us))
            began_us += stream.duration_us(replay["packets"])
        target.flush()
        # Also keeps the write-back out of the first trial.
        os.fsync(target.fileno())
    partial.replace(folder / capture["name"])


def provide(captures: list[OfflineFile]) -> dict[str, bool]:
    missing = [capture for capture in captures if not (TRACES / capture["name"]).exists()]
    if missing and (short := shortage(TRACES, sum(capture["bytes"] for capture in missing))):
        raise HostError(f"The offline captures {short}. Make room, or lower loops.")
    for capture in missing:
        write(capture, TRACES)
    return {"changed": bool(missing)}


def main() -> None:
    module = AnsibleModule({"captures": {"type": "list", "elements": "dict", "required": True}})
    answer(module, lambda: provide(module.params["captures"]))


if __name__ == "__main__":
    main()
