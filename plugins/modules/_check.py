# GNU General Public License v3.0 or later; see LICENSE.

DOCUMENTATION = """
module: _check
short_description: (private) Say what a surveyed host can run, or save the surveys for a bug report
description: Runs on the controller. Its other options are the parameters of the method that O(step) names.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  step: {description: "V(receiver), V(sender) or V(save).", type: str}
"""

EXAMPLES = "# fmt: text\nSee playbooks/check.yml."
