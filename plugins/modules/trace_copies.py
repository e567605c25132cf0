#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Make the copies of a trace that give each replay and loop flows of its own."""

from __future__ import annotations

DOCUMENTATION = r"""
module: trace_copies
short_description: Make copies of traces that share no flow
description:
  - Writes copies of prepared traces with shifted IP addresses. Each address stays on its side of C(home_net).
  - A copy is named after its content and appears by one rename, so one that exists is left alone.
author: The suribench maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Lists the copies that are missing. The traces need not be there yet.
    support: full
  diff_mode:
    description: The copies are binary files.
    support: none
options:
  path:
    description: The folder that holds the prepared traces, and receives the copies.
    type: path
    required: true
  copies:
    description: The C(copies) of each replay plan. Entries may repeat or overlap.
    type: list
    elements: dict
    required: true
    suboptions:
      trace:
        description: The name of a prepared trace in O(path).
        type: str
        required: true
      home_net:
        description: CIDRs, exclusions such as V(!10.1.0.0/16), or V(any).
        type: list
        elements: str
        required: true
      count:
        description: How many files are needed, the trace itself included.
        type: int
        required: true
"""

EXAMPLES = r"""
- name: Make two copies, for three concurrent replays
  suribench.lab.trace_copies:
    path: /var/lib/suribench/traces
    copies:
      - trace: 5f0c1a7be2d94c33.pcap
        home_net: [198.18.0.0/16]
        count: 3
"""

RETURN = r"""
created:
  description: The names of the copies that were missing.
  type: list
  elements: str
  returned: success
"""

import struct
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.disk import shortage
from ..module_utils.locking import locked
from ..module_utils.trace_copy import copy_names, write_copies


def missing_copies(folder: Path, requests: list[dict[str, Any]]) -> dict[tuple[str, tuple[str, ...]], dict[int, str]]:
    """Map each trace and home_net to the numbers and names of the copies that it lacks."""
    counts: dict[tuple[str, tuple[str, ...]], int] = {}
    for request in requests:
        key = (request["trace"], tuple(request["home_net"]))
        counts[key] = max(counts.get(key, 1), request["count"])
    present = {path.name for path in folder.glob("*.pcap")}
    missing = {}
    for key, count in counts.items():
        names = {copy: name for copy, name in enumerate(copy_names(*key, count)) if copy and name not in present}
        present.update(names.values())
        if names:
            missing[key] = names
    return missing


def converge(module: AnsibleModule) -> list[str]:
    folder = Path(module.params["path"])
    missing = missing_copies(folder, module.params["copies"])
    sizes = [
        (folder / trace).stat().st_size * len(names)
        for (trace, __), names in missing.items()
        if not module.check_mode or (folder / trace).exists()
    ]
    if sizes and (short := shortage(folder, sum(sizes))):
        module.fail_json(
            msg=f"The copies that keep flows distinct {short}. Make room (the files of earlier sweeps there can be "
            "deleted), lower load, loops or duration, or set flows: shared."
        )
    if not module.check_mode:
        for (trace, home_net), names in missing.items():
            write_copies(folder / trace, home_net, names)
    return [name for names in missing.values() for name in names.values()]


def main() -> None:
    request = {
        "trace": {"type": "str", "required": True},
        "home_net": {"type": "list", "elements": "str", "required": True},
        "count": {"type": "int", "required": True},
    }
    module = AnsibleModule(
        argument_spec={
            "path": {"type": "path", "required": True},
            "copies": {"type": "list", "elements": "dict", "required": True, "options": request},
        },
        supports_check_mode=True,
    )
    try:
        # The run of a killed controller may still be writing.
        with nullcontext() if module.check_mode else locked(module.params["path"]):
            created = converge(module)
    except (OSError, ValueError, struct.error) as error:
        module.fail_json(msg=f"Cannot copy the traces in {module.params['path']}: {error}")
    module.exit_json(changed=bool(created), created=created)


if __name__ == "__main__":
    main()
