# GNU General Public License v3.0 or later; see LICENSE.
"""Prepare a receiver for a trial in a container or a guest."""

from __future__ import annotations

DOCUMENTATION = """
module: setup_prepare
short_description: Reset the receiver, and start a private Docker or libvirt daemon for one trial
description:
  - Also applies the cell's tuning, and makes its macvtaps and the guest's disks.
  - M(suribench.lab.engine_stop) removes all of it, and so does the next reset. The daemon has a deadline of its own.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.trial]
options:
  engine: {description: "The cell's engine, as M(suribench.lab.sweep_next) gives it.", type: dict, required: true}
  traffic: {description: The cell's traffic., type: dict, required: true}
"""

EXAMPLES = """
- name: Prepare the receiver
  suribench.lab.setup_prepare:
    engine: "{{ trial.engine }}"
    traffic: "{{ trial.traffic }}"
    limits: {start_s: 300, drain_s: 120, stop_s: 120, stall_s: 10, sample_s: 1}
"""

RETURN = """
place: {description: The daemon and the parts of the container or the domain., type: dict, returned: success}
image: {description: The name and the folder of the image., type: dict, returned: success}
deadline_s: {description: How long the container or the guest may live., type: int, returned: success}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.setups import images, setup_of
from ..module_utils.trial.observer import lifetime_s


def main() -> None:
    module = AnsibleModule({name: {"type": "dict", "required": True} for name in ("engine", "traffic", "limits")})
    engine = module.params["engine"]
    # The runtime may take as long to start as the engine, and a profiler as long to finish.
    deadline_s = int(lifetime_s(module.params) + 2 * module.params["limits"]["start_s"])
    try:
        place = setup_of(engine).prepare(module.params["traffic"], deadline_s)
        image = images.describe(engine["runtime"], engine["image"])
    except HostError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=True, place=place, image=image, deadline_s=deadline_s)


if __name__ == "__main__":
    main()
