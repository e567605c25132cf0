# GNU General Public License v3.0 or later; see LICENSE.

DOCUMENTATION = """
module: _prepare
short_description: (private) Take a step from a matrix towards its first trial, on the controller
description: What one step works out is kept for the later steps of the run.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  step: {description: The method of the action plugin to call. Its parameters are the other options., type: str}
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks."
