# GNU General Public License v3.0 or later; see LICENSE.
"""Tune a host."""

from __future__ import annotations

DOCUMENTATION = r"""
module: host_tuning
short_description: Apply, check or undo a tuning plan's NIC, IRQ and CPU settings
description:
  - Changes what differs and reads it back. Whatever an earlier plan changed and this one does not ask for
    returns to its original.
  - Each interface also gets what role C(test_nic) sets.
  - A container refuses settings of the whole kernel.
author: The suribench maintainers (!UNKNOWN)
requirements: [iproute2, ethtool, systemd]
attributes:
  check_mode:
    description: Predicts the changes.
    support: full
  diff_mode:
    description: Shows each setting that changes.
    support: full
options:
  wanted:
    description: The C(host) of a plan from P(suribench.lab.plan_tuning#filter). Not needed for V(restored).
    type: dict
  state:
    description:
      - V(checked) changes nothing, and returns RV(report) and RV(drift).
      - V(restored) returns every NIC, IRQ and CPU setting to its original, and removes the boot unit.
        If some cannot be put back, it does all the others and then fails with RV(not_restored).
    type: str
    choices: [present, checked, restored]
    default: present
  mtu:
    description: The MTU of every interface. Unset, each keeps the one it has.
    type: int
  sends:
    description: Whether the interfaces send the traffic. They then get a qdisc that neither reorders nor drops frames.
    type: bool
    default: false
  persist:
    description: Whether C(suribench-tuning.service) applies the same at each boot. V(false) leaves the unit as it is.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Tune as SEPTun Mark II does
  suribench.lab.host_tuning:
    wanted: "{{ ('septun2' | suribench.lab.plan_tuning(described.host)).host }}"
    persist: true
"""

RETURN = r"""
not_applied:
  description: The optional settings that are not in force, each with the reason.
  returned: unless O(state=checked)
  type: list
  elements: str
not_restored:
  description: What could not be put back, each with the reason. Its originals stay saved for another try.
  returned: when O(state=restored)
  type: list
  elements: str
nic_ring:
  description: The size of the first interface's receive ring, where it has one.
  returned: when O(state=present)
  type: int
counters_lag:
  description: Whether an interface's counters move only in steps, as bnxt's do once a second.
  returned: when O(state=present)
  type: bool
report:
  description: Wanted against actual, as lines of text.
  returned: when O(state=checked)
  type: list
  elements: str
drift:
  description: The C(setting), C(wanted) and C(actual) of each that differs.
  returned: when O(state=checked)
  type: list
  elements: dict
"""

from itertools import groupby
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import boot_tuning
from ..module_utils.errors import HostError
from ..module_utils.host_tuning import apply_host, compare, restore_host


def apply(wanted: dict[str, Any], persist: bool, check_mode: bool) -> dict[str, Any]:
    result = apply_host(wanted, check_mode)
    unit = boot_tuning.state(wanted) if persist else None
    if unit in ("absent", "outdated"):
        if not check_mode:
            boot_tuning.install(wanted)
        return _with_unit_change(result, unit, "installed")
    return result


def restore(check_mode: bool) -> dict[str, Any]:
    had_unit = boot_tuning.is_present()
    result = restore_host(check_mode)
    try:
        if not check_mode:
            boot_tuning.remove()
    except OSError as error:
        return {**result, "not_restored": [*result["not_restored"], f"boot unit: {error}"]}
    return _with_unit_change(result, "installed", "absent") if had_unit else result


def check(wanted: dict[str, Any], persist: bool) -> dict[str, Any]:
    rows = compare(wanted)
    if persist:
        rows.append({"setting": "boot unit", "wanted": "installed", "actual": boot_tuning.state(wanted)})
    return {"changed": False, "report": report(rows), "drift": [row for row in rows if row["wanted"] != row["actual"]]}


def report(rows: list[dict[str, Any]]) -> list[str]:
    """Give each setting a line, but fold runs that agree, such as the governors of 56 CPUs."""
    lines = []
    for (group, wanted, actual), run in groupby(
        rows, lambda r: (r["setting"].rsplit(".", 1)[0], r["wanted"], r["actual"])
    ):
        names = [row["setting"] for row in run]
        if wanted == actual and len(names) > 3:
            names = [f"{group} ({len(names)} settings)"]
        verdict = "ok   " if wanted == actual else "DRIFT"
        lines += [f"{verdict} {name}: wanted {wanted}, actual {actual}" for name in names]
    return lines


def _with_unit_change(result: dict[str, Any], before: str, after: str) -> dict[str, Any]:
    result["diff"]["before"]["boot unit"] = before
    result["diff"]["after"]["boot unit"] = after
    return {**result, "changed": True}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "wanted": {"type": "dict"},
            "state": {"type": "str", "choices": ["present", "checked", "restored"], "default": "present"},
            "mtu": {"type": "int"},
            "sends": {"type": "bool", "default": False},
            "persist": {"type": "bool", "default": False},
        },
        required_if=[("state", "present", ["wanted"]), ("state", "checked", ["wanted"])],
        supports_check_mode=True,
    )
    wanted, state, persist = (module.params[key] for key in ("wanted", "state", "persist"))
    if wanted:
        of_every_nic = {key: module.params[key] for key in ("mtu", "sends") if module.params[key]}
        wanted = {**wanted, "nics": [{**nic, **of_every_nic} for nic in wanted["nics"]]}
    try:
        if state == "restored":
            result = restore(module.check_mode)
            if result["not_restored"]:
                module.fail_json(msg="; ".join(result["not_restored"]), **result)
            module.exit_json(**result)
        module.exit_json(
            **(check(wanted, persist) if state == "checked" else apply(wanted, persist, module.check_mode))
        )
    except HostError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
