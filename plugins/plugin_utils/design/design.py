"""A plan fitted to one pair of hosts: for each cell, exactly what the receiver and the sender are to do."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ....analysis.suribench.stopping import Rule
from ...module_utils.order import EngineOrder, EngineTest, Traffic
from ..generators import generator_of
from ..matrix.expand import MatrixCell, distinct
from ..matrix.factors import LENGTHS, RATES, Factors, cell_id
from ..suricata.config.departures import Departure
from ..suricata.fit import Render, SuricataFit
from .boot import Boot
from .hosts import Hosts, Json
from .other_kernels import under_kernel
from .plan import Plan

# Cells that differ in these alone have the same engine.
TRAFFIC_FACTORS = (*RATES, *LENGTHS, "trace", "load", "flows", "packet_size", "streams")


@dataclass(frozen=True)
class FittedCell:
    id: str
    factors: Factors
    repetitions: int
    engine: EngineOrder
    traffic: Traffic
    boot: Boot
    not_applied: list[str]
    # The factors that the matrix left to the tuning or the host, and those that it did not.
    filled_in: list[str]
    overrides: list[str]
    stopping: Rule | None


@dataclass(frozen=True)
class Design:
    plan: Plan
    hosts: Hosts
    cells: dict[str, FittedCell] = field(default_factory=dict)
    # From the id of each of the plan's cells to that of the cell that it became. Several may become one.
    became: dict[str, str] = field(default_factory=dict)
    configs: dict[str, str] = field(default_factory=dict)
    tests: dict[str, EngineTest] = field(default_factory=dict)
    # For each base_config of the user's own, what the lab has changed.
    departures: dict[str, dict[Departure, None]] = field(default_factory=dict)
    # The images that the most recently fitted cells need, by runtime and name.
    images: dict[str, Json] = field(default_factory=dict)

    def cell_with(self, factors: Factors) -> FittedCell:
        """The fitted cell that the plan's cell with these factors became."""
        place = self.plan.added.get(cell_id(factors))
        return self.cells[self.became[cell_id(factors if place is None else self.plan.matrix.cells[place].factors)]]


def fit(plan: Plan, earlier: Design, render: Render) -> Design:
    """A design with the cells of the earlier one as they are, and the rest of the plan's."""
    hosts, fits, chosen, became = earlier.hosts, dict[str, SuricataFit](), [], {}
    typed: dict[str, tuple[MatrixCell, SuricataFit]] = {}
    for cell in (cell for cell in plan.matrix.cells if cell_id(cell.factors) not in earlier.became):
        of_engine = {name: value for name, value in cell.factors.items() if name not in TRAFFIC_FACTORS}
        if (key := cell_id(of_engine)) not in fits:
            with under_kernel(of_engine, hosts) as booted:
                fits[key] = SuricataFit(of_engine, plan, booted, render)
        chosen.append(replace(cell, factors=cell.factors | fits[key].in_force))
        became[cell_id(cell.factors)] = name = cell_id(chosen[-1].planned)
        typed[name] = cell, fits[key]

    orders, cells = {engine: engine.order() for engine in fits.values()}, dict(earlier.cells)
    for cell in distinct(chosen):
        original, engine = typed[name := cell_id(cell.planned)]
        overrides = [factor for factor in engine.in_force if original.factors[factor] is not None]
        fitted = FittedCell(
            id=name,
            factors=cell.factors,
            repetitions=cell.repetitions,
            engine=orders[engine],
            traffic=generator_of(cell.factors).order(plan, cell.planned, hosts),
            boot=engine.boot,
            not_applied=engine.tuning.not_applied,
            filled_in=[factor for factor in engine.in_force if factor not in overrides],
            overrides=overrides,
            stopping=cell.stopping,
        )
        cells.setdefault(name, fitted)

    configs, tests, images = dict(earlier.configs), dict(earlier.tests), dict[str, Json]()
    departures = {label: dict(found) for label, found in earlier.departures.items()}
    for engine, order in orders.items():
        configs[order["config"]] = engine.config
        tests.update({key: tests.get(key, test) for key, test in engine.tests().items()})
        departures.setdefault(engine.factors["base_config"], {}).update(dict.fromkeys(engine.departures()))
        if order["runtime"]:
            profiles = plan.profiles if order["guest"] else []
            image = {"binary": order["binary"], "files": engine.image_files(), "profiles": profiles}
            images.setdefault(order["runtime"], {})[str(order["image"])] = image
    return Design(plan, hosts, cells, earlier.became | became, configs, tests, departures, images)
