# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _perf_check
short_description: (private) Find a perf that can profile, or fail
description: Each installed perf records a tracepoint for a moment, until one succeeds.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
"""

EXAMPLES = "# fmt: text\nSee roles/profilers/tasks."
RETURN = ""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.perf.programs import working_perf


def main() -> None:
    module = AnsibleModule(argument_spec={})
    try:
        module.exit_json(changed=False, perf=str(working_perf()))
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
