# GNU General Public License v3.0 or later; see LICENSE.

DOCUMENTATION = """
module: _campaign
short_description: (private) Open a campaign, ask it for trials, hand it their results or close it
description: A sweep, a search and the clock test are campaigns. This runs on the controller.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  step: {description: The method of the action plugin to call. Its parameters are the other options., type: str}
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks."
