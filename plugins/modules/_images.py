# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _images
short_description: (private) Make the images of containers or guests from the receiver's own files
description:
  - An image holds one build of Suricata with the very libraries that it uses on the receiver. No registry is asked.
  - For libvirt, it also unpacks the distribution's kernel for virtual machines.
  - For Docker, it leaves a private daemon running to build them in. M(suribench.lab._reset) ends that.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  runtime: {description: What is to run the images., type: str, choices: [docker, libvirt], required: true}
  images:
    description: "By name, each image's C(binary), its other C(files), and the C(profiles) that run inside it."
    type: dict
    required: true
"""

EXAMPLES = "# fmt: text\nSee roles/docker_runtime/tasks."
RETURN = ""

import shutil

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.setups import docker, guest_kernel, images
from ..module_utils.trial.reset import leave_setup

BUILD_DEADLINE_S = 1800


def main() -> None:
    module = AnsibleModule(
        {
            "runtime": {"type": "str", "choices": ["docker", "libvirt"], "required": True},
            "images": {"type": "dict", "required": True},
        }
    )
    runtime, wanted = module.params["runtime"], module.params["images"]
    try:
        leave_setup()
        made = [images.provide(runtime, name, image) for name, image in wanted.items()]
        if runtime == "docker":
            if any(made):
                # Earlier images would pile up.
                shutil.rmtree(docker.DATA, ignore_errors=True)
            docker.start_daemon(BUILD_DEADLINE_S)
        else:
            made.append(guest_kernel.provide())
    except HostError as error:
        module.fail_json(msg=str(error))
    described = [images.describe(runtime, name) for name in wanted]
    module.exit_json(changed=any(made), images=described, socket=docker.SOCKET)


if __name__ == "__main__":
    main()
