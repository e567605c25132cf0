"""What a matrix needs, as far as it can be known and checked without a host."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..builds import resolve_build
from ..config.base import read_base
from ..config.settings import refuse_managed, settings_of
from ..matrix.expand import Cell
from ..matrix.factors import CONFIG, FILE_FACTORS, RATES
from ..matrix.file import Matrix
from ..rules import Ruleset, prepare_rules
from ..traffic.replay import ReplayPlan, plan_replay
from ..traffic.trace import Trace, prepare_trace
from ..tuning.profiles import load_profile

# For the estimate alone: what a trial takes beside its traffic, and how fast rules and files are read.
TRIAL_OVERHEAD_S = 3
SLOW_STEPS_S = {("setup", "docker"): 3, ("setup", "docker_macvtap"): 3, ("setup", "vm"): 20, ("reset", "reboot"): 90}
READING_PPS = 50_000
RULES_PER_SECOND = 2500


@dataclass
class Plan:
    matrix: Matrix
    traces: dict[str, Trace]
    rules: dict[str, Ruleset]
    bases: dict[str, dict[str, Any]]
    builds: list[str]
    needs_ebpf: bool
    flow_budget: int

    @cached_property
    def needs(self) -> dict[str, Any]:
        """What the hosts must have beyond their usual provisioning."""

        def used(factor: str) -> set[Any]:
            return {cell.factors[factor] for cell in self.matrix.cells}

        return {
            "nics": max(used("nics")),
            "cables": used("generator") != {"offline"},
            "packages": ["iperf3"] if used("generator") & {"iperf_tcp", "iperf_udp"} else [],
            "profiles": sorted(used("profile") - {"none"}),
        }

    def replay(self, factors: Mapping[str, Any]) -> ReplayPlan:
        return plan_replay(
            self.traces[factors["trace"]],
            home_net=factors["home_net"].split(","),
            load=factors["load"] * factors["nics"],
            flows=factors["flows"],
            rate=next(((name, factors[name]) for name in RATES if factors[name]), ("pps", READING_PPS)),
            loops=factors["loops"],
            duration=factors["duration"],
            budget_bytes=self.flow_budget,
        )

    def seconds(self, cell: Cell) -> float:
        rules = self.rules[str(cell.factors["rules"])]
        traffic_s = self.replay(cell.factors).seconds if cell.factors["trace"] else cell.factors["duration"]
        waits_s = sum(seconds for (factor, value), seconds in SLOW_STEPS_S.items() if cell.factors[factor] == value)
        return traffic_s + TRIAL_OVERHEAD_S + waits_s + rules.enabled / RULES_PER_SECOND

    def notes(self) -> list[str]:
        inputs: list[tuple[str, Trace | Ruleset]] = [*self.traces.items(), *self.rules.items()]
        lone_cpus = any(
            str(cell.factors["cpus"]).isdigit() and cell.factors["cpus"] != "0" for cell in self.matrix.cells
        )
        cpus = ["cpus names CPUs by number: 4 is the one CPU with that number, and four CPUs are 0-3."] * lone_cpus
        return [*self.matrix.notes, *cpus, *(f"{label}: {note}" for label, source in inputs for note in source.notes)]


def make_plan(matrix: Matrix, site: Mapping[str, Any]) -> Plan:
    """`site` holds the receiver's `tuning`, `tuning_profiles` and `builds`, the `cache`, and the `flow_budget`."""

    def labels(factor: str) -> list[str]:
        return list(dict.fromkeys(str(cell.factors[factor]) for cell in matrix.cells if cell.factors[factor]))

    def source(factor: str, label: str) -> Path | None:
        if (factor, label) == ("rules", "suricata-update"):
            return Path(site["updated_rules"])
        return None if label == "builtin" else matrix.file(factor, label)

    for cell in matrix.cells:
        tuning = str(cell.factors["tuning"] or site["tuning"])
        cell.factors["tuning"] = tuning if tuning in site["tuning_profiles"] else tuning.lower()
        refuse_managed(settings_of(cell.factors))
    profiles = [load_profile(name, site["tuning_profiles"]) for name in labels("tuning")]
    for profile in profiles:
        refuse_managed(
            settings_of({CONFIG + key: value for key, value in (profile.config | profile.scaled_config).items()})
        )
    for name in labels("suricata"):
        resolve_build(name, site["builds"])
    # Look for every file before spending time on any.
    sources = {factor: {label: source(factor, label) for label in labels(factor)} for factor in ("trace", "rules")}
    sources["trace"] = sources["trace"] or {"builtin": None}
    own_bases = [label for label in labels("base_config") if label not in FILE_FACTORS["base_config"]]
    return Plan(
        matrix=matrix,
        bases={label: read_base(matrix.file("base_config", label)) for label in own_bases},
        rules={label: prepare_rules(path, Path(site["cache"])) for label, path in sources["rules"].items()},
        traces={label: prepare_trace(path, Path(site["cache"])) for label, path in sources["trace"].items()},
        builds=labels("suricata"),
        needs_ebpf=bool(set(labels("xdp")) - {"none"})
        or "cluster_ebpf" in labels("cluster_type")
        or any(p.xdp != "none" or p.ebpf_filter or p.cluster_type == "cluster_ebpf" for p in profiles),
        flow_budget=site["flow_budget"],
    )
