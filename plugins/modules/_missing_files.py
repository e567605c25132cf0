# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _missing_files
short_description: (private) List the traces or rules that a host lacks, and fail if they will not fit
description: The files are named by their checksum and put in place by a rename, so one that is there is whole.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  sizes: {description: "The bytes of each, by its path on the controller.", type: dict, required: true}
  folder: {description: Where they belong on the host., type: path, required: true}
  log_bytes: {description: The room that a trial's logs need., type: int, default: 0}
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks."
RETURN = ""

from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.disk import shortage


def main() -> None:
    module = AnsibleModule(
        {
            "folder": {"type": "path", "required": True},
            "sizes": {"type": "dict", "required": True},
            "log_bytes": {"type": "int", "default": 0},
        }
    )
    folder, sizes = Path(module.params["folder"]), module.params["sizes"]
    missing = [file for file in sizes if not (folder / Path(file).name).exists()]
    if short := shortage(folder, module.params["log_bytes"] + sum(sizes[file] for file in missing)):
        module.fail_json(
            msg=f"The sweep's {folder.name} and logs {short}. Make room (traces, rules and unfetched in "
            f"{folder.parent} are of earlier sweeps, and can be deleted), and run the same command again."
        )
    module.exit_json(changed=False, missing=missing)


if __name__ == "__main__":
    main()
