# GNU General Public License v3.0 or later; see LICENSE.
"""Time cpuid and rdtsc where a cell's engine would run."""

from __future__ import annotations

DOCUMENTATION = """
module: rdtsc_time
short_description: Time cpuid and rdtsc in a cell's setup, and say what that setup knows of its CPU
description: Takes the place of M(suribench.lab.engine_start), and removes the container or the guest afterwards.
author: The suribench maintainers (!UNKNOWN)
options:
  engine: {description: "The cell's engine, as M(suribench.lab.rdtsc_cells) gives it.", type: dict, required: true}
"""

EXAMPLES = """
- name: Time the pair
  suribench.lab.rdtsc_time:
    engine: "{{ cell.engine }}"
"""

RETURN = """
found:
  description: >-
    The C(nanoseconds) of each batch of C(pair), C(cpuid) and C(rdtsc); and the C(kernel), its C(mitigations) and the
    C(virtualization) features, as the kernel under the engine sees them.
  type: dict
  returned: success
"""

import inspect
import json
import platform
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import tick_timer
from ..module_utils.errors import HostError
from ..module_utils.identity import read_mitigations, read_virtualization
from ..module_utils.setups import setup_of
from ..module_utils.setups.root_tree import PYTHON
from ..module_utils.trial.reset import reset


def measure(engine: Mapping[str, Any]) -> dict[str, Any]:
    if platform.machine() != "x86_64":
        raise HostError(f"cpuid and rdtsc are instructions of x86-64, and the receiver is {platform.machine()}.")
    setup = setup_of(engine)
    try:
        if not engine["runtime"]:
            setup.prepare({}, 0)
        return {
            "nanoseconds": json.loads(setup.run([PYTHON, "-S", "-c", inspect.getsource(tick_timer)])),
            "kernel": setup.call(platform.release),
            "mitigations": setup.call(read_mitigations),
            "virtualization": setup.call(read_virtualization),
        }
    finally:
        reset("receiver", engine["interfaces"])


def main() -> None:
    module = AnsibleModule({"engine": {"type": "dict", "required": True}})
    try:
        module.exit_json(changed=False, found=measure(module.params["engine"]))
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
