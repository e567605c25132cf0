"""What a matrix needs, as far as it can be known and checked without a host."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..builds import resolve_build
from ..config.networks import networks_in
from ..config.settings import refuse_managed, settings_of
from ..config.side_files import SideFiles, gather_side_files
from ..matrix.expand import Cell
from ..matrix.factors import CONFIG, FILE_FACTORS, RATES
from ..matrix.file import Matrix
from ..rules import Ruleset, prepare_rules
from ..traffic.replay import ReplayPlan, plan_replay
from ..traffic.shift import Shift, prepare_shift
from ..traffic.trace import Trace, prepare_trace
from ..tuning.profiles import load_profile

# For the estimate alone: what a trial takes beside its traffic, and how fast rules and files are read.
TRIAL_OVERHEAD_S = 3
SLOW_STEPS_S = {("setup", "docker"): 3, ("setup", "docker_macvtap"): 3, ("setup", "vm"): 20, ("reset", "reboot"): 90}
READING_PPS = 50_000
RULES_PER_SECOND = 2500
# A search cannot know its rates beforehand, so it plans distinct flows for this many packets.
SEARCH_PACKETS = 10_000_000
VARIABLES = f"{CONFIG}vars.address-groups."


@dataclass
class Plan:
    matrix: Matrix
    traces: dict[str, Trace]
    rules: dict[str, Ruleset]
    # Of each base_config of the user's own.
    bases: dict[str, SideFiles]
    builds: list[str]
    needs_ebpf: bool
    # By trace and home_net.
    shifts: dict[tuple[str, str], Shift] = field(default_factory=dict)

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
            load=factors["load"] * factors["nics"],
            flows=factors["flows"],
            rate=next(((name, factors[name]) for name in RATES if factors[name]), ("pps", READING_PPS)),
            loops=factors["loops"],
            duration=factors["duration"],
        )

    def shift(self, factors: Mapping[str, Any]) -> Shift:
        return self.shifts[factors["trace"], factors["home_net"]]

    def named_networks(self) -> list[str]:
        """Those that any cell's rules or configuration tell apart."""
        settings = {
            str(v) for cell in self.matrix.cells for name, v in cell.factors.items() if name.startswith(VARIABLES)
        }
        sources: list[Ruleset | SideFiles] = [*self.rules.values(), *self.bases.values()]
        return sorted(networks_in(" ".join(settings)).union(*(source.networks for source in sources)))

    def seconds(self, cell: Cell) -> float:
        rules = self.rules[str(cell.factors["rules"])]
        traffic_s = self.replay(cell.factors).seconds if cell.factors["trace"] else cell.factors["duration"]
        waits_s = sum(seconds for (factor, value), seconds in SLOW_STEPS_S.items() if cell.factors[factor] == value)
        return traffic_s + TRIAL_OVERHEAD_S + waits_s + rules.enabled / RULES_PER_SECOND

    def notes(self) -> list[str]:
        inputs: list[tuple[str, Trace | Ruleset | Shift]] = [*self.traces.items(), *self.rules.items()]
        inputs += [(trace, shift) for (trace, __), shift in self.shifts.items()]
        lone_cpus = any(
            str(cell.factors["cpus"]).isdigit() and cell.factors["cpus"] != "0" for cell in self.matrix.cells
        )
        cpus = ["cpus names CPUs by number: 4 is the one CPU with that number, and four CPUs are 0-3."] * lone_cpus
        return [*self.matrix.notes, *cpus, *(f"{label}: {note}" for label, source in inputs for note in source.notes)]


def make_plan(matrix: Matrix, site: Mapping[str, Any]) -> Plan:
    """`site` holds the receiver's `tuning`, `tuning_profiles` and `builds`, and the `cache`."""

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
    for label in set(labels("base_config")).difference(FILE_FACTORS["base_config"]):
        matrix.file("base_config", label)
    plan = Plan(
        matrix=matrix,
        bases={label: gather_side_files(sensor, Path(site["cache"])) for label, sensor in matrix.sensors.items()},
        rules={
            label: prepare_rules(matrix.sensors.get(label, path), Path(site["cache"]))
            for label, path in sources["rules"].items()
        },
        traces={label: prepare_trace(path, Path(site["cache"])) for label, path in sources["trace"].items()},
        builds=labels("suricata"),
        needs_ebpf=bool(set(labels("xdp")) - {"none"})
        or "cluster_ebpf" in labels("cluster_type")
        or any(p.xdp != "none" or p.ebpf_filter or p.cluster_type == "cluster_ebpf" for p in profiles),
    )
    _prepare_shifts(plan, Path(site["cache"]), site.get("searches", False))
    return plan


def _prepare_shifts(plan: Plan, cache: Path, searches: bool) -> None:
    """One for all cells of a trace and home_net, so that those that compete are sent the same packets."""
    copies: dict[tuple[str, str], int] = {}
    for cell in (cell for cell in plan.matrix.cells if cell.factors["trace"]):
        key = str(cell.factors["trace"]), str(cell.factors["home_net"])
        copies[key] = max(copies.get(key, 1), plan.replay(cell.factors).copies)
    named = plan.named_networks() if searches or max(copies.values(), default=1) > 1 else []
    for (label, home_net), count in copies.items():
        trace = plan.traces[label]
        wanted = max(count, SEARCH_PACKETS // trace.packets * searches)
        plan.shifts[label, home_net] = prepare_shift(trace, home_net.split(","), named, wanted, cache)
        plan.shifts[label, home_net].require(count, trace)
