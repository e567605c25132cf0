"""Read and check a matrix, and prepare its inputs."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, ClassVar

from ...analysis.suribench.text import counted
from ..plugin_utils.controller import require_libraries, require_runtime_collection
from ..plugin_utils.errors import InputError
from ..plugin_utils.matrix.file import Matrix, find_matrix, read_matrix
from ..plugin_utils.search.matrix import plan_line, read_search
from ..plugin_utils.sweep.blocks import Blocks
from ..plugin_utils.sweep.likeness import ONE_PAIR
from ..plugin_utils.sweep.pair import check_inventory, choose_pairs, hosts_in_use
from ..plugin_utils.sweep.placement import SETUPS
from ..plugin_utils.sweep.plan import Plan, make_plan
from ..plugin_utils.sweep.progress import duration_range, trial_range
from ..plugin_utils.sweep.results import check_usable
from ..plugin_utils.sweep.schedule import Demand, are_even
from ..plugin_utils.sweep.step import Step, plain

# Other values run other collections' modules, or reboots, within a trial.
NEEDED_BY_MITOGEN = {"setup": "bare", "reset": "engine", "kernel": None, "kernel_args": None}


class ActionModule(Step):
    ARGUMENTS: ClassVar = {
        "matrix": {"type": "str", "required": True},
        "results": {"type": "str", "default": ""},
        "receivers": {"type": "list", "elements": "str", "default": []},
        "search": {"type": "bool", "default": False},
        "mitogen": {"type": "bool", "default": False},
        "cache": {"type": "path", "required": True},
        "updated_rules": {"type": "str", "default": ""},
    }

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        groups, hostvars = task_vars["groups"], task_vars["hostvars"]
        matrix = (read_search if args["search"] else read_matrix)(find_matrix(args["matrix"]))
        check_inventory(groups, hostvars)
        pairs = choose_pairs(groups["receivers"], args["receivers"], hostvars, only_one=args["search"])
        receiver = next(iter(pairs))
        _check_pairs(pairs, matrix, task_vars)
        for setup in sorted({cell.factors["setup"] for cell in matrix.cells}):
            require_runtime_collection(SETUPS[setup].runtime, setup)
        if args["results"]:
            check_usable(Path(args["results"]).expanduser().absolute())
        if not args["updated_rules"] and any(cell.factors["rules"] == "suricata-update" for cell in matrix.cells):
            require_libraries(["suricata-update"], "rules: suricata-update")
            settings = [name for name in hostvars[receiver] if name.startswith("suricata_update_")]
            return {"update_settings": {name: hostvars[receiver][name] for name in settings}}
        site = {
            "tuning": hostvars[receiver].get("receiver_tuning") or "none",
            "tuning_profiles": hostvars[receiver].get("tuning_profiles") or {},
            "builds": hostvars[receiver].get("suricata_builds"),
            "cache": args["cache"],
            "searches": args["search"],
            "updated_rules": args["updated_rules"],
        }
        plan = make_plan(matrix, plain(site))
        headline = plan_line(matrix) if args["search"] else f"Plan for {matrix.path.name}: {_size(plan, len(pairs))}."
        self.keep("plan", plan)
        used = {pair: hosts_in_use(pair, hostvars, plan.needs["nics"]) for pair in pairs}
        why = f"its cable leads to a test interface beyond nics: {plan.needs['nics']}"
        if args["search"]:
            used, why = {receiver: _first_sender_only(used[receiver])}, "a search takes one sender"
        notes = plan.notes() + [
            f"{sender} stays idle: {why}."
            for pair, senders in pairs.items()
            for sender in senders
            if sender not in used[pair]
        ]
        pairs = {pair: list(hosts)[1:] for pair, hosts in used.items()}
        return {
            "say": "\n".join([headline, *(f"Note: {note}" for note in notes)]),
            "strategy": _strategy(matrix, len(pairs), args["mitogen"]),
            "pairs": pairs,
            "hosts": [
                {
                    "name": name,
                    "side": "receiver" if name == pair else "sender",
                    "pair": {"receiver": pair, "sender": senders[0], "senders": senders, "interfaces": interfaces},
                }
                for pair, senders in pairs.items()
                for name, interfaces in used[pair].items()
            ],
            "receiver": receiver,
            "sender": pairs[receiver][0],
            "builds": plan.builds,
            "needs": plan.needs,
            "needs_ebpf": plan.needs_ebpf,
            "traces": sorted(
                {
                    *(path for trace in plan.traces.values() for path in trace.paths),
                    *(shift.path for shift in plan.shifts.values()),
                }
            ),
            "rules": [
                *(ruleset.archive for ruleset in plan.rules.values()),
                *(base.archive for base in plan.bases.values()),
            ],
            "mtu": max(trace.mtu_needed for trace in plan.traces.values()),
        }


def _check_pairs(pairs: dict[str, list[str]], matrix: Matrix, task_vars: dict[str, Any]) -> None:
    # A pair that waits for the others holds one of Ansible's workers.
    if len(pairs) > task_vars["ansible_forks"]:
        raise InputError(f"{len(pairs)} pairs need as many of Ansible's workers. Add --forks {2 * len(pairs)}.")
    tunings = {task_vars["hostvars"][name].get("receiver_tuning") or "none" for name in pairs}
    if len(tunings) > 1 and any(cell.factors["tuning"] is None for cell in matrix.cells):
        raise InputError(
            f"The pairs are unlike: their receiver_tuning is {' or '.join(sorted(tunings))}. "
            f"Set tuning in the matrix, {ONE_PAIR}."
        )


def _first_sender_only(used: dict[str, list[str]]) -> dict[str, list[str]]:
    (receiver, targets), *senders = used.items()
    if len(senders) > 1 and len(targets) > 1:
        raise InputError(
            f"A search takes one sender, and with nics: {len(targets)} {receiver} has several. Lower nics."
        )
    return dict([(receiver, targets), *senders[:1]])


def _strategy(matrix: Matrix, pairs: int, mitogen: bool) -> str:
    """For the trials. Under `free` the controller works harder, even while it waits."""
    if not mitogen:
        return "ansible.builtin.free" if pairs > 1 else "ansible.builtin.linear"
    require_libraries(["mitogen"], "sweep_mitogen")
    for factor, value in NEEDED_BY_MITOGEN.items():
        if other := next((cell.factors[factor] for cell in matrix.cells if cell.factors[factor] != value), None):
            raise InputError(f"sweep_mitogen does not work with {factor}: {other}. Run this matrix without it.")
    return "suribench.lab.mitogen"


def _size(plan: Plan, pairs: int) -> str:
    """The fewest and the most trials, and their time."""
    cells = plan.matrix.cells
    most = max(cell.repetitions for cell in cells)
    demands = {str(number): Demand(cell.repetitions, cell.stopping) for number, cell in enumerate(cells)}
    blocks = Blocks([str(pair) for pair in range(pairs)], {}, most, even=are_even(demands))
    seconds, limits = [plan.seconds(cell) for cell in cells], [blocks.limits(*d) for d in demands.values()]
    trials = [sum(limit[end] for limit in limits) for end in (0, 1)]
    time = [sum(s * math.ceil(limit[end] / pairs) for s, limit in zip(seconds, limits, strict=True)) for end in (0, 1)]
    on = f" on {pairs} pairs" if pairs > 1 else ""
    return f"{counted(len(cells), 'cell')}, {trial_range(*trials)}{on}, about {duration_range(*time)}"
