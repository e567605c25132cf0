# GNU General Public License v3.0 or later; see LICENSE.
"""Find which of a sweep's files a host lacks, and whether it has room."""

from __future__ import annotations

DOCUMENTATION = """
module: missing_files
short_description: List the traces or rules that a host lacks, and fail if they will not fit
description:
  - The files are named by their checksum and put in place by a rename, so one that is there is whole.
  - A receiver also needs room for the logs of the sweep's longest trial.
author: The suribench maintainers (!UNKNOWN)
options:
  files: {description: Their paths on the controller., type: list, elements: str, required: true}
  folder: {description: Where they belong on the host., type: path, required: true}
  sizes: {description: "Their bytes, which the action plugin adds.", type: list, elements: int, default: []}
  log_bytes: {description: "The room for logs, which the action plugin adds.", type: int, default: 0}
"""

EXAMPLES = """
- name: List the traces that the sender lacks
  suribench.lab.missing_files:
    files: [/srv/cache/5f0c1a7be2d94c33.pcap]
    folder: /var/lib/suribench/traces
"""

RETURN = """
missing: {description: Those of O(files) that must be copied., type: list, elements: str, returned: success}
"""

from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.disk import shortage


def main() -> None:
    module = AnsibleModule(
        {
            "files": {"type": "list", "elements": "str", "required": True},
            "folder": {"type": "path", "required": True},
            "sizes": {"type": "list", "elements": "int", "default": []},
            "log_bytes": {"type": "int", "default": 0},
        }
    )
    folder, sizes = Path(module.params["folder"]), dict(zip(module.params["files"], module.params["sizes"]))
    missing = [file for file in sizes if not (folder / Path(file).name).exists()]
    if short := shortage(folder, module.params["log_bytes"] + sum(sizes[file] for file in missing)):
        module.fail_json(
            msg=f"The sweep's {folder.name} and logs {short}. Make room (traces, rules and unfetched in "
            f"{folder.parent} are of earlier sweeps, and can be deleted), and run the same command again."
        )
    module.exit_json(changed=False, missing=missing)


if __name__ == "__main__":
    main()
