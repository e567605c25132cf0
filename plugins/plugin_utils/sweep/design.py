"""A plan fitted to its hosts: for each cell, exactly what the receiver and the sender are to do."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ....analysis.suribench.stopping import Rule
from .. import plain_yaml
from ..config import compose
from ..config.base import parse_config, parse_stock
from ..config.departures import Departure, departures
from ..config.settings import refuse_lacking, settings_of
from ..config.tree import Tree, get
from ..errors import InputError
from ..matrix.expand import distinct
from ..matrix.factors import CONFIG, Factors, cell_id
from ..tuning.plan import EnginePlan, TuningPlan
from .boot import Boot, boot_factors, plan_boot
from .hosts import Hosts, Json
from .placement import SETUPS, place, thread_ratio, usable_cpus
from .plan import Plan
from .sensor import address_groups, capture_filters, plan_capture
from .traffic import order_traffic, require_fast_links

# The factors that decide what the receiver does.
ENGINE_FACTORS = (
    *("suricata", "rules", "home_net", "base_config", "runmode", "capture_threads", "worker_threads"),
    *("tuning", "xdp", "cluster_type", "rss_key", "rss_queues", "nic_ring", "kernel", "kernel_args", "reset"),
    *("setup", "generator", "profile", "nics", "memory", "cpus", "swappiness"),
)
# The sections of a configuration that decide which rules load.
RULE_SECTIONS = ("vars", "app-layer", "datasets", "security", "reputation-categories-file", "geoip-database")
FROM_BUILD = ("binary", "sha256", "version", "profiling", "classification_config", "reference_config")


@dataclass
class Experiment:
    """One cell."""

    id: str
    factors: Factors
    repetitions: int
    engine: Json
    traffic: Json
    boot: Boot
    not_applied: list[str]
    # The factors that the matrix left to the tuning profile or the host, and those that it did not.
    filled_in: list[str] = field(default_factory=list)
    overrides: list[str] = field(default_factory=list)
    stopping: Rule | None = None


@dataclass
class Design:
    plan: Plan
    hosts: Hosts
    experiments: list[Experiment] = field(default_factory=list)
    configs: dict[str, str] = field(default_factory=dict)
    # What Suricata is to test before the sweep, by key.
    tests: dict[str, Json] = field(default_factory=dict)
    # For each base_config of the user's own, what the lab has changed.
    departures: dict[str, dict[Departure, None]] = field(default_factory=dict)
    # For equip.yml: each runtime's `images` by name, and the `captures` that the receiver is to read.
    equipment: Json = field(default_factory=lambda: {"images": {}, "captures": {}})


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


class Designer:
    def __init__(self, plan: Plan, hosts: Hosts, render: Callable[[Json], str]) -> None:
        self.design = Design(plan, hosts)
        self.render = render
        self.receiver = hosts.facts[hosts.receiver]
        self._fitted: dict[str, tuple[Factors, Json, TuningPlan]] = {}

    def run(self) -> Design:
        design, plan = self.design, self.design.plan
        cells, fits = [], {}
        for cell in plan.matrix.cells:
            asked = {name: v for name, v in cell.factors.items() if name in ENGINE_FACTORS or name.startswith(CONFIG)}
            key = cell_id(asked)
            if key not in self._fitted:
                self._fitted[key] = self._fit(asked)
            cells.append(replace(cell, factors=cell.factors | self._fitted[key][0]))
            fits[cell_id(cells[-1].factors)] = cell.factors, *self._fitted[key]
        for cell in distinct(cells):
            name = cell_id(cell.factors)
            typed, in_force, engine, tuning = fits[name]
            traffic = order_traffic(plan, cell.factors, design.hosts)
            require_fast_links(traffic, cell.factors, design.hosts)
            if capture := traffic.pop("capture", None):
                design.equipment["captures"][traffic["file"]] = capture
            overrides = [factor for factor in in_force if typed[factor] is not None]
            filled_in = [factor for factor in in_force if factor not in overrides]
            design.experiments.append(
                Experiment(
                    name,
                    cell.factors,
                    cell.repetitions,
                    engine,
                    traffic,
                    Boot(engine["kernel"], tuple(engine["kernel_args"])),
                    tuning.not_applied,
                    filled_in,
                    overrides,
                    cell.stopping,
                )
            )
        return design

    def _fit(self, asked: Mapping[str, Any]) -> tuple[Factors, Json, TuningPlan]:
        """The values in force of the factors that the matrix left open, and the engine that has them."""
        build = self.design.hosts.builds[asked["suricata"]]
        release = tuple(map(int, re.findall(r"\d+", build["version"])))
        named = f"{build['version']} ({asked['suricata']})"
        base = self._base(asked["base_config"], asked["suricata"])
        sensor, side = (
            self.design.plan.matrix.sensors.get(asked["base_config"]),
            self.design.plan.bases.get(asked["base_config"]),
        )
        receiver = {**self.receiver, "nics": self.design.hosts.nics(self.design.hosts.receiver, asked["nics"])}
        interfaces = [nic["name"] for nic in receiver["nics"]]
        kernel = boot_factors(asked, self.design.hosts)
        tuning = plan_capture(asked, base if sensor else {}, receiver | kernel, self.design.hosts.tuning_profiles)
        settings = {**settings_of({CONFIG + key: v for key, v in tuning.engine.config.items()}), **settings_of(asked)}
        settings = {key: ("no", "yes")[v] if isinstance(v, bool) else v for key, v in settings.items()}
        refuse_lacking(settings, release, named)

        if tuning.engine.workers and (pinning := [key for key in settings if "cpu-affinity" in key]):
            raise InputError(
                f"config.{pinning[0]} contradicts tuning: {asked['tuning']}, which pins the threads. Remove one."
            )

        autofp = asked["runmode"] == "autofp"
        capture, workers = compose.default_threads(base, interfaces[0], len(usable_cpus(asked, receiver)))
        capture = tuning.factors["capture_threads"] or capture
        workers = asked["worker_threads"] or len(tuning.engine.autofp_workers) or workers
        _require_possible_threads(asked, settings, capture, workers, release, named)
        threads = {"capture_threads": capture, "worker_threads": workers if autofp else None}
        all_workers = workers if autofp else capture * len(interfaces)

        filters, own_filter = _filters(tuning.engine, build, named), compose.own_filter(base, interfaces[0])
        variables = {
            **capture_filters(asked, own_filter, tuning),
            "address_groups": address_groups(asked["home_net"], sensor),
            "runmode": asked["runmode"],
            "minimal": asked["base_config"] == "minimal",
            "release": list(release),
            "interfaces": interfaces,
            "thread_ratio": thread_ratio(all_workers, len(receiver["cpus"])),
            "capture_threads": capture,
            "cluster_type": tuning.factors["cluster_type"],
            "tuning": asdict(tuning.engine),
            "filters": filters,
        }
        tree = compose.compose(base, parse_config(self.render(variables), "The template"), settings, all_workers)
        text = plain_yaml.dump(tree)
        config = digest(text)
        self.design.configs[config] = text
        if sensor and side:
            chosen = [*settings, *self.design.plan.rules[asked["rules"]].files]
            found = departures(sensor, side, tree, interfaces[0], asked["rules"], chosen)
            self.design.departures.setdefault(sensor.label, {}).update(dict.fromkeys(found))

        rules = Path(self.design.plan.rules[asked["rules"]].archive).name.removesuffix(".tar.gz")
        launch = {**{key: build[key] for key in FROM_BUILD}, "config": config, "rules": rules}
        # A sensor's thresholds are meant for its own rules, and could silence the canaries.
        launch.update(side_files=side and side.name, own_thresholds=asked["rules"] != "builtin")
        tests = {
            "config_test": digest(build["sha256"], config, launch["side_files"]),
            "rules_test": digest(
                build["sha256"], rules, launch["side_files"], [tree.get(section) for section in RULE_SECTIONS]
            ),
        }
        self.design.tests.setdefault(tests["config_test"], {**launch, "with_rules": False})
        self.design.tests.setdefault(tests["rules_test"], {**launch, "with_rules": True})
        boot = plan_boot(asked, tuning, self.design.hosts)
        limits, placed = place(asked, receiver, tuning, all_workers)
        swappiness = {} if asked["swappiness"] is None else {"swappiness": asked["swappiness"]}
        engine = {
            **launch,
            **tests,
            **threads,
            **placed,
            **{name: asked[name] for name in ("runmode", "generator", "profile")},
            "image": self._image(asked, build),
            "settings": settings,
            "is_filtered": bool(own_filter),
            "event_types": compose.event_types(tree),
            # The kernel hands over a block that is not full after up to two timeouts.
            "quiet_s": 0.02 + 2 * int(get(tree["af-packet"][0], "block-timeout") or 10) / 1000,
            "kernel": boot.kernel,
            "kernel_args": list(boot.arguments),
            "host": {**tuning.host, **swappiness},
            "pins": tuning.engine.workers,
            "xdp": tuning.engine.xdp,
            "cpu_redirect": tuning.engine.cpu_redirect,
            "programs": [
                key.removesuffix("_hw") for key, path in build["ebpf_files"].items() if path in filters.values()
            ],
        }
        return {**tuning.factors, **threads, **limits, **kernel}, engine, tuning

    def _image(self, asked: Mapping[str, Any], build: Json) -> str | None:
        setup, name = SETUPS[asked["setup"]], digest(build["binary"])
        if not setup.runtime:
            return None
        files = [build["classification_config"], build["reference_config"], *build["ebpf_files"].values()]
        profiles = self.design.plan.needs["profiles"] if setup.own_kernel else []
        images = self.design.equipment["images"].setdefault(setup.runtime, {})
        images[name] = {"binary": build["binary"], "files": list(filter(None, files)), "profiles": profiles}
        return name

    def _base(self, label: str, build: str) -> Tree:
        if label != "stock":
            return self.design.plan.bases[label].tree if label in self.design.plan.bases else {}
        if stock := parse_stock(self.design.hosts.builds[build]["stock_config_text"], build):
            return stock
        raise InputError(f"The build {build} has no suricata.yaml of its own. Set suricata_builds.{build}.config.")


def _require_possible_threads(
    asked: Mapping[str, Any], settings: Json, capture: int, workers: int, release: tuple[int, ...], build: str
) -> None:
    runmode = asked["runmode"]
    if runmode == "single" and asked["nics"] > 1:
        raise InputError("runmode single has one thread, which listens on one NIC. Exclude the cells with more nics.")
    if runmode != "workers" and settings.get("af-packet.tpacket-v3") == "yes":
        raise InputError(f"af-packet.tpacket-v3 works under runmode workers only, not {runmode}. Exclude that cell.")
    if runmode == "autofp" and capture > workers and (3, 2, 4) <= release < (6,):
        raise InputError(f"Suricata {build} starts no more capture_threads than worker_threads. Exclude that cell.")


def _filters(tuning: EnginePlan, build: Json, named: str) -> dict[str, str | None]:
    def path(setting: str, name: str | None) -> str | None:
        if name and not build["ebpf"]:
            raise InputError(f"Suricata {named} lacks the setting {setting}: that takes 4.1 or later, built with eBPF.")
        if not name or name.startswith("/"):
            return name
        if Path(name).stem not in build["ebpf_files"]:
            raise InputError(
                f"There is no eBPF filter {name}. Give a full path, or one of {', '.join(build['ebpf_files'])}."
            )
        return build["ebpf_files"][Path(name).stem]

    return {
        "xdp": path("xdp-mode", {"none": None, "hw": "xdp_filter_hw"}.get(tuning.xdp, "xdp_filter")),
        "ebpf_filter": path("ebpf-filter-file", tuning.ebpf_filter),
        "ebpf_lb": path("ebpf-lb-file", tuning.ebpf_lb),
    }
