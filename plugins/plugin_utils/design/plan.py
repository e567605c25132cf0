"""What a matrix needs, as far as it can be known and checked without a host."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...module_utils.order import Stream
from ..matrix.expand import MatrixCell
from ..matrix.factors import CONFIG, FILE_FACTORS, RATES, Factors, cell_id
from ..matrix.file import Matrix
from ..suricata.builds import resolve_build
from ..suricata.config.compose import own_filter
from ..suricata.config.networks import networks_in
from ..suricata.config.settings import refuse_managed, settings_of
from ..suricata.config.side_files import SideFiles, gather_side_files
from ..suricata.rules import Ruleset, prepare_rules
from ..traffic.replay import READING_PPS, ReplayPlan, plan_replay
from ..traffic.shift import AddressShift, prepare_shift
from ..traffic.trace import Trace, prepare_trace
from ..tuning.profiles import load_tuning
from .hosts import Hosts

# For the estimate alone: what a trial takes beside its traffic, and how fast rules and files are read.
TRIAL_OVERHEAD_S = 3
SLOW_STEPS_S = {("setup", "docker"): 3, ("setup", "docker_macvtap"): 3, ("setup", "vm"): 20, ("reset", "reboot"): 90}
RULES_PER_SECOND = 2500
VARIABLES = f"{CONFIG}vars.address-groups."


@dataclass(frozen=True)
class Site:
    """What the inventory says of the receiver, and where the controller keeps prepared inputs."""

    cache: Path
    tuning: str = "none"
    tuning_profiles: dict[str, Any] = field(default_factory=dict)
    builds: dict[str, Any] | None = None
    updated_rules: str = ""


@dataclass(frozen=True)
class Plan:
    matrix: Matrix
    site: Site
    traces: dict[str, Trace]
    rules: dict[str, Ruleset]
    # Of each base_config of the user's own.
    bases: dict[str, SideFiles]
    needs_ebpf: bool
    # By trace and home_net.
    shifts: dict[tuple[str, str], AddressShift] = field(default_factory=dict)
    # From the id of the factors that a campaign gave to the place of their cell in the matrix.
    added: dict[str, int] = field(default_factory=dict)

    def used(self, factor: str) -> list[Any]:
        return list(dict.fromkeys(cell.factors[factor] for cell in self.matrix.cells if cell.factors[factor]))

    @cached_property
    def profiles(self) -> list[str]:
        return sorted(set(self.used("profile")) - {"none"})

    def replay(self, factors: Mapping[str, Any]) -> ReplayPlan:
        return plan_replay(
            self.traces[factors["trace"]],
            load=factors["load"] * factors["nics"],
            flows=factors["flows"],
            rate=next(((name, factors[name]) for name in RATES if factors[name]), ("pps", READING_PPS)),
            loops=factors["loops"],
            duration=factors["duration"],
        )

    def shift(self, factors: Mapping[str, Any]) -> AddressShift:
        return self.shifts[factors["trace"], factors["home_net"]]

    def stream(self, factors: Mapping[str, Any]) -> Stream:
        """Raise InputError if the trace has too few distinct flows for these factors."""
        trace, shift = self.traces[factors["trace"]], self.shift(factors)
        shift.require(self.replay(factors).copies, trace)
        return Stream(trace=trace.name, index=trace.index, sites=trace.sites, shift=Path(shift.path).name)

    def canaries(self, factors: Mapping[str, Any], hosts: Hosts) -> tuple[int | None, int | None]:
        """The fewest and the most canary alerts to expect. A filter of the user's own may take some out."""
        base, interface = self.bases.get(factors["base_config"]), hosts.nics(hosts.receiver, 1)[0]["name"]
        if factors["rules"] != "builtin" or (base and own_filter(base.tree, interface)):
            return None, None
        replay = self.replay(factors)
        return replay.canaries, replay.canaries_at_most

    def with_cells(self, added: list[Factors]) -> Plan:
        places = {cell_id(factors): place for place, factors in enumerate(added, len(self.matrix.cells))}
        return replace(make_plan(self.matrix.with_cells(added), self.site), added=self.added | places)

    def named_networks(self) -> list[str]:
        """The networks that any cell's rules or configuration tell apart."""
        settings = {
            str(v) for cell in self.matrix.cells for name, v in cell.factors.items() if name.startswith(VARIABLES)
        }
        sources: list[Ruleset | SideFiles] = [*self.rules.values(), *self.bases.values()]
        return sorted(networks_in(" ".join(settings)).union(*(source.networks for source in sources)))

    def seconds(self, cell: MatrixCell) -> float:
        rules = self.rules[str(cell.factors["rules"])]
        traffic_s = self.replay(cell.factors).seconds if cell.factors["trace"] else cell.factors["duration"]
        waits_s = sum(seconds for (factor, value), seconds in SLOW_STEPS_S.items() if cell.factors[factor] == value)
        return traffic_s + TRIAL_OVERHEAD_S + waits_s + rules.enabled / RULES_PER_SECOND

    def notes(self) -> list[str]:
        inputs: list[tuple[str, Trace | Ruleset | AddressShift]] = [*self.traces.items(), *self.rules.items()]
        inputs += [(trace, shift) for (trace, __), shift in self.shifts.items()]
        lone_cpus = any(
            str(cell.factors["cpus"]).isdigit() and cell.factors["cpus"] != "0" for cell in self.matrix.cells
        )
        cpus = ["cpus names CPUs by number: 4 is the one CPU with that number, and four CPUs are 0-3."] * lone_cpus
        return [*self.matrix.notes, *cpus, *(f"{label}: {note}" for label, source in inputs for note in source.notes)]


def make_plan(matrix: Matrix, site: Site) -> Plan:
    def with_tuning(cell: MatrixCell) -> MatrixCell:
        name = str(cell.factors["tuning"] or site.tuning)
        return replace(cell, factors=cell.factors | {"tuning": name if name in site.tuning_profiles else name.lower()})

    matrix = replace(matrix, cells=list(map(with_tuning, matrix.cells)))

    def labels(factor: str) -> list[str]:
        return list(dict.fromkeys(str(cell.factors[factor]) for cell in matrix.cells if cell.factors[factor]))

    def source(factor: str, label: str) -> Path | None:
        if (factor, label) == ("rules", "suricata-update"):
            return Path(site.updated_rules)
        return None if label == "builtin" else matrix.file(factor, label)

    for cell in matrix.cells:
        refuse_managed(settings_of(cell.factors))
    tunings = [load_tuning(name, site.tuning_profiles) for name in labels("tuning")]
    for tuning in tunings:
        refuse_managed(
            settings_of({CONFIG + key: value for key, value in (tuning.config | tuning.scaled_config).items()})
        )
    for name in labels("suricata"):
        resolve_build(name, site.builds)
    # Look for every file before spending time on any.
    sources = {factor: {label: source(factor, label) for label in labels(factor)} for factor in ("trace", "rules")}
    sources["trace"] = sources["trace"] or {"builtin": None}
    for label in set(labels("base_config")).difference(FILE_FACTORS["base_config"]):
        matrix.file("base_config", label)
    plan = Plan(
        matrix=matrix,
        site=site,
        bases={label: gather_side_files(sensor, site.cache) for label, sensor in matrix.sensors.items()},
        rules={
            label: prepare_rules(matrix.sensors.get(label, path), site.cache)
            for label, path in sources["rules"].items()
        },
        traces={label: prepare_trace(path, site.cache) for label, path in sources["trace"].items()},
        needs_ebpf=bool(set(labels("xdp")) - {"none"})
        or "cluster_ebpf" in labels("cluster_type")
        or any(t.xdp != "none" or t.ebpf_filter or t.cluster_type == "cluster_ebpf" for t in tunings),
    )
    return replace(plan, shifts=_prepare_shifts(plan))


def _prepare_shifts(plan: Plan) -> dict[tuple[str, str], AddressShift]:
    """One shift for all cells of a trace and home_net, so that competing cells are sent the same packets."""
    copies: dict[tuple[str, str], int] = {}
    for cell in (cell for cell in plan.matrix.cells if cell.factors["trace"]):
        key = str(cell.factors["trace"]), str(cell.factors["home_net"])
        copies[key] = max(copies.get(key, 1), plan.replay(cell.planned).copies)
    shifts, spare = {}, plan.matrix.spare_packets
    named = plan.named_networks() if spare or max(copies.values(), default=1) > 1 else []
    for (label, home_net), count in copies.items():
        trace = plan.traces[label]
        wanted = max(count, spare // trace.packets)
        shifts[label, home_net] = prepare_shift(trace, home_net.split(","), named, wanted, plan.site.cache)
        shifts[label, home_net].require(count, trace)
    return shifts
