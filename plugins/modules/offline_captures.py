# GNU General Public License v3.0 or later; see LICENSE.
"""Write the files that Suricata reads offline."""

from __future__ import annotations

DOCUMENTATION = """
module: offline_captures
short_description: Write what a cell's replays would send into one capture, for Suricata to read
description: Each pass through the trace is dated after the one before. A file that exists is whole.
author: The suribench maintainers (!UNKNOWN)
options:
  captures:
    description: "By file name, its size in C(bytes), and the C(stream) and C(replays) that module C(replay) would get."
    type: dict
    required: true
"""

EXAMPLES = """
- name: Write the captures of the offline cells
  suribench.lab.offline_captures:
    captures: "{{ design.equipment.captures }}"
"""

RETURN = ""

import os
from pathlib import Path
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.disk import shortage
from ..module_utils.errors import HostError
from ..module_utils.frames import PCAP_HEADER
from ..module_utils.trace_stream import TraceStream
from ..module_utils.trial.folders import TRACES


def write(capture: Mapping[str, Any], folder: Path, name: str) -> None:
    stream, partial, began_us = TraceStream(folder, capture["stream"]), folder / ".offline-partial", 0
    with partial.open("wb") as target:
        target.write(PCAP_HEADER)
        for replay in capture["replays"]:
            target.writelines(chunk.content for chunk in stream.chunks(replay, began_us))
            began_us += stream.duration_us(replay["packets"])
        target.flush()
        # Also keeps the write-back out of the first trial.
        os.fsync(target.fileno())
    partial.replace(folder / name)


def main() -> None:
    module = AnsibleModule({"captures": {"type": "dict", "required": True}})
    missing = {name: capture for name, capture in module.params["captures"].items() if not (TRACES / name).exists()}
    if missing and (short := shortage(TRACES, sum(capture["bytes"] for capture in missing.values()))):
        module.fail_json(msg=f"The offline captures {short}. Make room, or lower loops.")
    try:
        for name, capture in missing.items():
            write(capture, TRACES, name)
    except HostError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=bool(missing))


if __name__ == "__main__":
    main()
