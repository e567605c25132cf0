"""Check the user's inventory, or stand in for it, and complete its hosts' connection settings."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.actions import ControllerAction, Result, say
from ..plugin_utils.ansible_internals import (
    become_defaults,
    connection_defaults,
    is_default_inventory,
    read_inventory,
    refuse_unreadable,
)
from ..plugin_utils.controller import COLLECTION
from ..plugin_utils.design.pair import SIDES, check_hosts


class ActionModule(ControllerAction):
    _supports_check_mode = True

    def check(self) -> Result:
        return {**self._hosts(), "controller": become_defaults(self.variables["hostvars"]["localhost"])}

    def _hosts(self) -> Result:
        groups, hostvars = self.variables["groups"], self.variables["hostvars"]
        refuse_unreadable(self._loader, sources := list(self.variables["ansible_inventory_sources"]))
        if set(groups["all"]) <= {"localhost"} and not groups.get("receivers") and is_default_inventory(sources):
            return {"add": self._embedded(), **say(["No inventory was given, so this uses the embedded lab."])}
        check_hosts(groups, hostvars)
        unset = {host: connection_defaults(hostvars[host]) for side in SIDES for host in groups.get(side, [])}
        return {"add": [{"name": host, **variables} for host, variables in unset.items() if variables]}

    def _embedded(self) -> list[dict[str, Any]]:
        hosts = []
        for name, (groups, own) in read_inventory(self._loader, COLLECTION / "inventory/embedded.yml").items():
            # Paths in the user's variables are not relative to the collection.
            del own["inventory_dir"], own["inventory_file"]
            own = self._templar.copy_with_new_env(available_variables={**own, **self.variables}).template(own)
            hosts.append({"name": name, "groups": groups, **connection_defaults(own), **own})
        return hosts
