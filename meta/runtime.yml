---
# plugin_utils/ansible_internals.py lists what each new release must be tested for.
requires_ansible: ">=2.19.0,<2.23"
plugin_routing:
  modules:
    _engine: {action_plugin: suribench.lab._fetching}
    _replay: {action_plugin: suribench.lab._fetching}
    _kept_logs: {action_plugin: suribench.lab._fetching}
