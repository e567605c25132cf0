# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _rdtsc
short_description: (private) Time cpuid and rdtsc in a cell's setup, and say what that setup knows of its CPU
description: Runs in the engine's place, and removes the container or the guest afterwards.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private, suribench.lab.private.order]
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks."
RETURN = ""

import inspect
import json
import platform
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import tick_timer
from ..module_utils.errors import HostError
from ..module_utils.identity import read_mitigations, read_virtualization
from ..module_utils.order import Order
from ..module_utils.setups import setup_of
from ..module_utils.setups.root_tree import PYTHON
from ..module_utils.trial.job import ORDER, answer
from ..module_utils.trial.reset import reset


def measure(order: Order) -> dict[str, Any]:
    if platform.machine() != "x86_64":
        raise HostError(f"cpuid and rdtsc are instructions of x86-64, and the receiver is {platform.machine()}.")
    setup, engine = setup_of(order), order["engine"]
    try:
        if not engine["runtime"]:
            setup.prepare(0)
        return {
            "nanoseconds": json.loads(setup.run([PYTHON, "-S", "-c", inspect.getsource(tick_timer)])),
            "kernel": setup.call(platform.release),
            "mitigations": setup.call(read_mitigations),
            "virtualization": setup.call(read_virtualization),
        }
    finally:
        reset("receiver", engine["interfaces"])


def main() -> None:
    module = AnsibleModule(ORDER)
    answer(module, lambda: {"reading": measure(module.params["order"])})


if __name__ == "__main__":
    main()
