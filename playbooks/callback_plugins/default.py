"""For an installed collection, what ansible.cfg sets in Ansible's main process, which no task can reach.

Ansible looks for its callback `default` beside the playbook first. This file hands it the progress lines, unless the
user chose a callback, or runs a playbook of their own that imports one of these.
"""

from __future__ import annotations

DOCUMENTATION = """
name: default
type: stdout
short_description: Ansible's default callback, or suribench.lab.progress
description: The latter where a playbook of the collection runs by its name, and no callback is configured.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [default_callback, result_format_callback]
"""

import sys
from importlib import import_module

from ansible import context
from ansible_collections.suribench.lab.plugins.plugin_utils.ansible_internals import is_unset, poll_as_shipped

# Ansible has put this file under the name of its own callback, which both choices import.
del sys.modules[__name__]
chosen = "ansible.plugins.callback.default"
if all(playbook.startswith("suribench.lab.") for playbook in context.CLIARGS["args"]):
    if is_unset("DEFAULT_STDOUT_CALLBACK"):
        chosen = "ansible_collections.suribench.lab.plugins.callback.progress"
    poll_as_shipped()
CallbackModule = import_module(chosen).CallbackModule
