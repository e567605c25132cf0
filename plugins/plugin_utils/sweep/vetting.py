"""Judge what Suricata said when it tested a sweep's configurations and rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from ....analysis.suribench.logs import parse_console
from ....analysis.suribench.record import Engine
from ..config.base import parse_config
from ..config.settings import documented_settings, refuse_unknown, sections_of, settings_of
from ..errors import InputError
from .design import Design, Experiment
from .hosts import Json

# Settings that every release takes, and that a stock file may not show.
ALWAYS_KNOWN = {"af-packet.ring-size": "2048", "max-pending-packets": "1024", "default-packet-size": "1514"}


def _users_settings(design: Design, experiment: Experiment) -> Json:
    """What the matrix and the user's own profiles set. The shipped profiles suit every release that takes them."""
    own = design.hosts.tuning_profiles.values()
    written = {
        key for profile in own for part in ("config", "scaled_config") for key in (profile or {}).get(part) or {}
    }
    return {key: value for key, value in experiment.engine["settings"].items() if key in written} | settings_of(
        experiment.factors
    )


def lookups(design: Design) -> dict[str, list[str]]:
    """For each binary, the keys to look for in it: Suricata reads some that its own file does not show."""
    keys: dict[str, set[str]] = defaultdict(set)
    for experiment in design.experiments:
        keys[experiment.engine["binary"]].update(_users_settings(design, experiment))
    return {binary: sorted(names) for binary, names in keys.items() if names}


def vet(design: Design, tests: Mapping[str, Json], found: Mapping[str, list[str]]) -> dict[str, Engine]:
    """Raise InputError for a cell that cannot run as labelled. Return what each test of rules reported."""
    reports = {key: parse_console(test["console"]) for key, test in tests.items()}
    known: dict[str, Json] = {}
    for experiment in design.experiments:
        engine, factors = experiment.engine, experiment.factors
        name = str(factors["suricata"])
        if settings := _users_settings(design, experiment):
            if name not in known:
                stock = design.hosts.builds[name]["stock_config_text"] or ""
                trees = [parse_config(stock, f"The suricata.yaml of {name}")] if stock else []
                documented = ALWAYS_KNOWN | documented_settings(stock, *trees)
                # The binary also holds the ends of many keys, which mean nothing without their section.
                in_binary = [key for key in found[engine["binary"]] if not sections_of(key, documented) and "." in key]
                known[name] = dict.fromkeys(in_binary) | documented
            spared = design.plan.matrix.unchecked_config
            refuse_unknown(
                settings,
                known[name],
                [*spared, *settings_of({f"config.{key}": 1 for key in spared})],
                engine["version"],
            )

        if tests[engine["config_test"]]["status"]:
            changed = ", ".join([f"base_config: {factors['base_config']}", *(f"{k}: {v}" for k, v in settings.items())])
            said = (
                " ".join(reports[engine["config_test"]].warnings[-3:]) or tests[engine["config_test"]]["console"][-300:]
            )
            raise InputError(
                f"Suricata {engine['version']} refuses the configuration with {changed}. Correct it. It said: {said}"
            )
        rules = reports[engine["rules_test"]]
        if not rules.rules_loaded:
            said = next(iter(rules.rejected_rules or rules.warnings[::-1]), "nothing")
            raise InputError(
                f"Suricata {engine['version']} loads none of the rules in {Path(str(factors['rules']))}. "
                f"Give it rules written for that release. It said: {said}"
            )
        engine["rules_loaded"] = rules.rules_loaded
    return reports
