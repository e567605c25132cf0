"""Judge what Suricata said when it tested a sweep's configurations and rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from ....analysis.suribench.logs import parse_console
from ....analysis.suribench.record import EngineReport
from ..design.design import Design, FittedCell
from ..design.hosts import Json
from ..errors import InputError
from ..matrix.factors import CONFIG
from .config.base import parse_stock
from .config.settings import documented_settings, lacks_profiling, refuse_unknown, sections_of, settings_of

# Settings that every release takes, and that a stock file may not show.
ALWAYS_KNOWN = {"af-packet.ring-size": "2048", "max-pending-packets": "1024", "default-packet-size": "1514"}


def _users_settings(design: Design, cell: FittedCell) -> Json:
    """The keys that the matrix and the user's own tunings set. The built-in tunings need no such check."""
    own = design.hosts.tuning_profiles.values()
    written = {
        key for profile in own for part in ("config", "scaled_config") for key in (profile or {}).get(part) or {}
    }
    return {key: value for key, value in cell.engine["settings"].items() if key in written} | settings_of(cell.factors)


def lookups(design: Design) -> dict[str, list[str]]:
    """For each binary, the keys to look for in it: Suricata reads some that its own file does not show."""
    keys: dict[str, set[str]] = defaultdict(set)
    for cell in design.cells.values():
        keys[cell.engine["binary"]].update(_users_settings(design, cell))
    return {binary: sorted(names) for binary, names in keys.items() if names}


def vet(
    design: Design, tests: Mapping[str, Json], found: Mapping[str, list[str]]
) -> tuple[Design, dict[str, EngineReport]]:
    """Raise InputError for a cell that cannot run as labelled. Return the design that can, and each test's report."""
    reports = {key: parse_console(test["console"]) for key, test in tests.items()}
    unchecked = design.plan.matrix.unchecked_config
    spared = {*unchecked, *settings_of({CONFIG + key: 1 for key in unchecked})}
    known: dict[str, Json] = {}
    cells = {}
    for cell in design.cells.values():
        engine, build = cell.engine, str(cell.factors["suricata"])
        if settings := _users_settings(design, cell):
            if build not in known:
                known[build] = _known_settings(design, build, found[engine["binary"]])
            refuse_unknown(settings, known[build], spared, engine["version"])
        for key, value in settings.items():
            if key not in spared and value != "no" and lacks_profiling(key, design.hosts.builds[build]["build_info"]):
                raise InputError(
                    f"Suricata {engine['version']} ({build}) was built without the profiling that {CONFIG}{key} needs, "
                    "and would write no such output. Name such a build in suricata_builds, or remove the setting."
                )
        if (test := tests[engine["config_test"]])["status"]:
            said = " ".join(reports[engine["config_test"]].warnings[-3:]) or test["console"][-300:]
            changed = {"base_config": cell.factors["base_config"], **settings}
            raise InputError(
                f"Suricata {engine['version']} refuses the configuration with "
                f"{', '.join(f'{key}: {value}' for key, value in changed.items())}. Correct it. It said: {said}"
            )
        loaded = _rules_loaded(cell, reports[engine["rules_test"]])
        cells[cell.id] = replace(cell, engine={**engine, "rules_loaded": loaded})
    return replace(design, cells=cells), reports


def _known_settings(design: Design, build: str, in_binary: list[str]) -> Json:
    stock = design.hosts.builds[build]["stock_config_text"]
    documented = ALWAYS_KNOWN | documented_settings(stock or "", parse_stock(stock, build))
    # The binary also holds the ends of many keys, which mean nothing without their section.
    return dict.fromkeys(key for key in in_binary if "." in key and not sections_of(key, documented)) | documented


def _rules_loaded(cell: FittedCell, report: EngineReport) -> int:
    if not report.rules_loaded:
        said = next(iter(report.rejected_rules or report.warnings[::-1]), "nothing")
        raise InputError(
            f"Suricata {cell.engine['version']} loads none of the rules in {cell.factors['rules']}. "
            f"Give it rules written for that release. It said: {said}"
        )
    return report.rules_loaded
