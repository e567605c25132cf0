# GNU General Public License v3.0 or later; see LICENSE.
"""Join copies of a trace into the files that Suricata reads offline."""

from __future__ import annotations

DOCUMENTATION = """
module: offline_captures
short_description: Join what a cell's replays would send into one capture, for Suricata to read
description: Each pass through the trace is dated after the one before. A file that exists is whole.
author: The suribench maintainers (!UNKNOWN)
options:
  captures:
    description: "By file name, its size in C(bytes) and its C(parts): each replay's C(files) and C(packets)."
    type: dict
    required: true
"""

EXAMPLES = """
- name: Join two passes
  suribench.lab.offline_captures:
    captures:
      twice.pcap: {bytes: 666166, parts: [{files: [a.pcap, b.pcap], packets: 1000}]}
"""

RETURN = ""

import itertools
import os
from pathlib import Path
from typing import Any, Iterator, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.disk import shortage
from ..module_utils.frames import PCAP_HEADER, PCAP_RECORD
from ..module_utils.trial.folders import TRACES

MICROSECONDS = 1_000_000


def packets(file: Path) -> Iterator[tuple[int, bytes]]:
    with file.open("rb") as source:
        source.seek(len(PCAP_HEADER))
        while record := source.read(PCAP_RECORD.size):
            seconds, fraction, size, __ = PCAP_RECORD.unpack(record)
            yield seconds * MICROSECONDS + fraction, source.read(size)


def join(parts: list[Mapping[str, Any]], folder: Path, name: str) -> None:
    partial, now, before = folder / ".offline-partial", 0, 0
    with partial.open("wb") as target:
        target.write(PCAP_HEADER)
        for part in parts:
            passes = itertools.chain.from_iterable(packets(folder / file) for file in itertools.cycle(part["files"]))
            for recorded, frame in itertools.islice(passes, part["packets"]):
                now, before = now + max(0, recorded - before), recorded
                target.write(PCAP_RECORD.pack(*divmod(now, MICROSECONDS), len(frame), len(frame)) + frame)
        target.flush()
        os.fsync(target.fileno())
    partial.replace(folder / name)


def main() -> None:
    module = AnsibleModule({"captures": {"type": "dict", "required": True}})
    missing = {name: capture for name, capture in module.params["captures"].items() if not (TRACES / name).exists()}
    if missing and (short := shortage(TRACES, sum(capture["bytes"] for capture in missing.values()))):
        module.fail_json(msg=f"The offline captures {short}. Make room, or lower loops.")
    for name, capture in missing.items():
        join(capture["parts"], TRACES, name)
    module.exit_json(changed=bool(missing))


if __name__ == "__main__":
    main()
