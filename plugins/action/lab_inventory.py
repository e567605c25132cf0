"""Check the user's inventory, or stand in for it, and complete its hosts' connection settings."""

from __future__ import annotations

import sys
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.inventory.helpers import get_group_vars
from ansible.inventory.manager import InventoryManager

from ..plugin_utils.ansible_settings import connection_defaults, is_unset
from ..plugin_utils.controller import COLLECTION
from ..plugin_utils.errors import InputError
from ..plugin_utils.sweep.pair import SIDES, check_hosts
from ..plugin_utils.sweep.step import Step

EMBEDDED = COLLECTION / "inventory/embedded.yml"


class ActionModule(Step):
    _supports_check_mode = True

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        groups, hostvars = task_vars["groups"], task_vars["hostvars"]
        sources = list(task_vars["ansible_inventory_sources"])
        if is_unset("INVENTORY_ANY_UNPARSED_IS_FAILED"):
            self._refuse_unreadable(sources)
        if set(groups["all"]) <= {"localhost"} and not groups.get("receivers") and _is_ansibles_default(sources):
            return {"say": "No inventory was given, so this uses the embedded lab.", "add": self._embedded(task_vars)}
        check_hosts(groups, hostvars)
        unset = {host: connection_defaults(hostvars[host]) for side in SIDES for host in groups.get(side, [])}
        return {"add": [{"name": host, **variables} for host, variables in unset.items() if variables]}

    def _refuse_unreadable(self, sources: list[str]) -> None:
        """Ansible only warns of such a source, and goes on with whatever hosts it has."""
        # This process ends with the task, and the setting with it.
        constants.INVENTORY_ANY_UNPARSED_IS_FAILED = True
        try:
            InventoryManager(self._loader, sources)
        except AnsibleError as error:
            raise InputError(f"{error}. Check its name, and the warnings above.") from None

    def _embedded(self, task_vars: dict[str, Any]) -> list[dict[str, Any]]:
        hosts = []
        for host in InventoryManager(self._loader, [str(EMBEDDED)]).get_hosts():
            own = {**get_group_vars(host.get_groups()), **host.vars}
            # Paths in the user's variables are not relative to the collection.
            del own["inventory_dir"], own["inventory_file"]
            own = self._templar.copy_with_new_env(available_variables={**own, **task_vars}).template(own)
            groups = [group.name for group in host.get_groups()]
            hosts.append({"name": host.name, "groups": groups, **connection_defaults(own), **own})
        return hosts


def _is_ansibles_default(sources: list[str]) -> bool:
    named = any(source in argument for source in sources for argument in sys.argv)
    return is_unset("DEFAULT_HOST_LIST") and sources == constants.DEFAULT_HOST_LIST and not named
