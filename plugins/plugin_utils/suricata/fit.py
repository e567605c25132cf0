"""Fit Suricata to one cell on one receiver: its threads, its configuration and its order."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...module_utils.order import EngineOrder, EngineTest, Launch
from .. import plain_yaml
from ..design.boot import boot_factors, plan_boot
from ..design.hosts import Hosts, Json
from ..design.placement import place, usable_cpus
from ..design.plan import Plan
from ..digest import digest
from ..errors import InputError
from ..matrix.factors import CONFIG, Factors
from ..tuning.plan import EnginePlan
from .capture import address_groups, capture_filters, plan_capture
from .config import compose
from .config.base import parse_config, parse_stock
from .config.departures import Departure, departures
from .config.settings import refuse_lacking, settings_of
from .config.tree import Tree, get
from .releases import release_of

Render = Callable[[Json], str]

# The sections of a configuration that decide which rules load.
RULE_SECTIONS = ("vars", "app-layer", "datasets", "security", "reputation-categories-file", "geoip-database")


class SuricataFit:
    """Raises InputError for a cell that the build or the receiver cannot run. `render` fills in suricata.yaml.j2."""

    def __init__(self, factors: Factors, plan: Plan, hosts: Hosts, render: Render) -> None:
        self.factors, self._plan, self._build = factors, plan, hosts.builds[factors["suricata"]]
        self._release = release_of(self._build["version"])
        self._named = f"{self._build['version']} ({factors['suricata']})"
        self._sensor = plan.matrix.sensors.get(factors["base_config"])
        self._side_files = plan.bases.get(factors["base_config"])
        self._receiver = {**hosts.facts[hosts.receiver], "nics": hosts.nics(hosts.receiver, factors["nics"])}
        self._interfaces = [nic["name"] for nic in self._receiver["nics"]]
        self._base = self._base_config()

        kernel, own = boot_factors(factors, hosts), self._base if self._sensor else {}
        self.tuning = plan_capture(factors, own, self._receiver | kernel, hosts.tuning_profiles)
        self._settings = self._chosen_settings()
        self._threads, self._workers = self._count_threads()
        self._filters = _filters(self.tuning.engine, self._build, self._named)
        self._tree = compose.compose(self._base, self._rendered(render), self._settings, self._workers)
        if self._release < (3, 1):
            # 3.0 passes over an entry that begins with another key, and captures with its defaults.
            self._tree["af-packet"] = [{"interface": entry["interface"]} | entry for entry in self._tree["af-packet"]]
        self.config = plain_yaml.dump(self._tree)
        self.boot = plan_boot(factors, self.tuning, hosts)
        limits, self._placement = place(factors, self._receiver, self.tuning, digest(self._build["binary"]))
        # The values of the factors that the matrix may leave open.
        self.in_force = {**self.tuning.factors, **self._threads, **limits, **kernel}

    def order(self) -> EngineOrder:
        factors, engine, (config_test, rules_test) = self.factors, self.tuning.engine, self.tests()
        swappiness = {} if factors["swappiness"] is None else {"swappiness": factors["swappiness"]}
        used = [name for name, path in self._build["ebpf_files"].items() if path in self._filters.values()]
        return {
            **self._launch(),
            **self._placement,
            "overrides": self._overrides(),
            "sha256": self._build["sha256"],
            "version": self._build["version"],
            "profiling": self._build["profiling"],
            "config_test": config_test,
            "rules_test": rules_test,
            "rules_loaded": 0,
            "runmode": factors["runmode"],
            "capture_threads": self._threads["capture_threads"],
            "worker_threads": self._threads["worker_threads"],
            "settings": self._settings,
            "is_filtered": bool(compose.own_filter(self._base, self._interfaces[0])),
            "event_types": compose.event_types(self._tree),
            # The kernel hands over a block that is not full after up to two timeouts.
            "quiet_s": 0.02 + 2 * int(get(self._tree["af-packet"][0], "block-timeout") or 10) / 1000,
            "profile": factors["profile"],
            "kernel": self.boot.kernel,
            "kernel_args": list(self.boot.arguments),
            "host": {**self.tuning.host, **swappiness},
            "pins": engine.workers,
            "xdp": engine.xdp,
            "cpu_redirect": engine.cpu_redirect,
            "programs": [name.removesuffix("_hw") for name in used],
        }

    def tests(self) -> dict[str, EngineTest]:
        """The engine's tests of the configuration and of the rules. Each key covers all that the result depends on."""
        launch, binary = self._launch(), self._build["sha256"]
        sections = [self._tree.get(section) for section in RULE_SECTIONS]
        return {
            digest(binary, launch["config"], launch["side_files"]): {**launch, "with_rules": False},
            digest(binary, launch["rules"], launch["side_files"], sections): {**launch, "with_rules": True},
        }

    def departures(self) -> list[Departure]:
        """What the lab has changed in a file of the user's own."""
        if not self._sensor or not self._side_files:
            return []
        rules = self.factors["rules"]
        chosen = [*self._settings, *self._plan.rules[rules].files]
        return list(departures(self._sensor, self._side_files, self._tree, self._interfaces[0], rules, chosen))

    def image_files(self) -> list[str]:
        """What a container or a guest needs beside the binary."""
        build = self._build
        return list(
            filter(None, [build["classification_config"], build["reference_config"], *build["ebpf_files"].values()])
        )

    def _base_config(self) -> Tree:
        if self.factors["base_config"] != "stock":
            return self._side_files.tree if self._side_files else {}
        if stock := parse_stock(self._build["stock_config_text"], name := self.factors["suricata"]):
            return stock
        raise InputError(f"The build {name} has no suricata.yaml of its own. Set suricata_builds.{name}.config.")

    def _chosen_settings(self) -> Json:
        of_tuning = settings_of({CONFIG + key: value for key, value in self.tuning.engine.config.items()})
        settings = of_tuning | settings_of(self.factors)
        refuse_lacking(settings, self._release, self._named)
        if self.tuning.engine.workers and (pinning := [key for key in settings if "cpu-affinity" in key]):
            raise InputError(
                f"config.{pinning[0]} contradicts tuning: {self.factors['tuning']}, which pins the threads. Remove one."
            )
        return {key: ("no", "yes")[value] if isinstance(value, bool) else value for key, value in settings.items()}

    def _count_threads(self) -> tuple[Json, int]:
        """Return capture_threads and worker_threads, and the number of workers on all interfaces."""
        factors, autofp = self.factors, self.factors["runmode"] == "autofp"
        cpus = len(usable_cpus(factors, self._receiver))
        capture, workers = compose.default_threads(self._base, self._interfaces[0], cpus)
        capture = self.tuning.factors["capture_threads"] or capture
        workers = factors["worker_threads"] or len(self.tuning.engine.autofp_workers) or workers
        _require_possible_threads(factors, self._settings, capture, workers, self._release, self._named)
        threads = {"capture_threads": capture, "worker_threads": workers if autofp else None}
        return threads, workers if autofp else capture * len(self._interfaces)

    def _rendered(self, render: Render) -> Tree:
        factors = self.factors
        variables = {
            **capture_filters(factors, compose.own_filter(self._base, self._interfaces[0]), self.tuning),
            "address_groups": address_groups(factors["home_net"], self._sensor),
            "runmode": factors["runmode"],
            "minimal": factors["base_config"] == "minimal",
            "release": list(self._release),
            "interfaces": self._interfaces,
            "thread_ratio": _thread_ratio(self._workers, len(self._receiver["cpus"])),
            "capture_threads": self._threads["capture_threads"],
            "cluster_type": self.tuning.factors["cluster_type"],
            "tuning": asdict(self.tuning.engine),
            "filters": self._filters,
        }
        return parse_config(render(variables), "The template")

    def _launch(self) -> Launch:
        return Launch(
            binary=self._build["binary"],
            classification_config=self._build["classification_config"],
            reference_config=self._build["reference_config"],
            config=digest(self.config),
            rules=Path(self._plan.rules[self.factors["rules"]].archive).name.removesuffix(".tar.gz"),
            side_files=self._side_files.name if self._side_files else None,
            # A sensor's thresholds are meant for its own rules, and could silence the canaries.
            own_thresholds=self.factors["rules"] != "builtin",
            overrides={},
        )

    def _overrides(self) -> dict[str, str]:
        """Settings for the command line, so that every setup has the same configuration file."""
        if guest := self._placement["guest"]:
            return {"threading.detect-thread-ratio": _thread_ratio(self._workers, len(guest["cpus"]))}
        return {f"af-packet.{number}.interface": name for number, name in enumerate(self._placement["macvtaps"])}


def _thread_ratio(workers: int, cpus: int) -> str:
    """Suricata multiplies this by the CPUs and rounds down. It sets autofp's workers, and caps workers mode."""
    return f"{(workers + 0.5) / cpus:.6f}"


def _require_possible_threads(
    factors: Mapping[str, Any], settings: Json, capture: int, workers: int, release: tuple[int, ...], build: str
) -> None:
    runmode = factors["runmode"]
    if runmode == "single" and factors["nics"] > 1:
        raise InputError("runmode single has one thread, which listens on one NIC. Exclude the cells with more nics.")
    if runmode != "workers" and settings.get("af-packet.tpacket-v3") == "yes":
        raise InputError(f"af-packet.tpacket-v3 works under runmode workers only, not {runmode}. Exclude that cell.")
    if runmode == "autofp" and capture > workers and (3, 2, 4) <= release < (6,):
        raise InputError(f"Suricata {build} cannot have more capture_threads than worker_threads. Exclude that cell.")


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
