"""The factors of a matrix: one row each."""

from __future__ import annotations

import difflib
import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass

from ..errors import InputError
from ..generators import BY_NAME, generator_of
from ..tuning.profiles import CHOICES
from . import values
from .values import Factors, Parser, Value, choice, count, keyword_or_path, quantity

CONFIG = "config."
# The factors that name files, and their values that do not.
FILE_FACTORS = {"trace": ("builtin",), "rules": ("builtin", "suricata-update"), "base_config": ("minimal", "stock")}
HOME_NET = "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,198.18.0.0/16"


@dataclass(frozen=True)
class Factor:
    parse: Parser
    # None: the factor does not apply, or its value comes from the host or the tuning.
    default: Value = None


FACTORS = {
    "setup": Factor(choice("bare", "docker", "docker_macvtap", "vm"), "bare"),
    "suricata": Factor(lambda text: "package" if text.lower() == "package" else text, "package"),
    "trace": Factor(keyword_or_path(*FILE_FACTORS["trace"]), "builtin"),
    "rules": Factor(keyword_or_path(*FILE_FACTORS["rules"]), "builtin"),
    "home_net": Factor(values.networks, HOME_NET),
    "base_config": Factor(keyword_or_path(*FILE_FACTORS["base_config"]), "minimal"),
    "generator": Factor(choice(*BY_NAME), "tcpreplay"),
    "packet_size": Factor(quantity({"": 1, "b": 1, "bytes": 1}, "1514", whole=True, most=16_000)),
    "streams": Factor(quantity({"": 1}, "4", whole=True, most=128)),
    "load": Factor(count, 1),
    "flows": Factor(choice("distinct", "shared"), "distinct"),
    "multiplier": Factor(quantity(values.TIMES, "2 or 0.5", most=100_000)),
    "pps": Factor(quantity(values.PPS, "20000 or 20k")),
    "mbps": Factor(quantity(values.MBPS, "100 or 1g", most=100_000)),
    "loops": Factor(count),
    "duration": Factor(quantity(values.SECONDS, "30, 30s or 2min", most=100_000)),
    "runmode": Factor(choice("workers", "autofp", "single"), "workers"),
    "capture_threads": Factor(count),
    "worker_threads": Factor(count),
    "nics": Factor(count, 1),
    "memory": Factor(values.optional(values.memory)),
    "cpus": Factor(values.optional(values.cpu_list)),
    "swappiness": Factor(values.optional(values.swappiness)),
    "tuning": Factor(str),
    "xdp": Factor(lambda text: choice(*CHOICES["xdp"])("none" if text.lower() in ("off", "no", "false") else text)),
    "cluster_type": Factor(
        lambda text: choice(*CHOICES["cluster_type"])(text if text.lower().startswith("cluster") else f"cluster_{text}")
    ),
    "rss_key": Factor(choice(*CHOICES["rss_key"])),
    "rss_queues": Factor(count),
    "nic_ring": Factor(count),
    "kernel": Factor(values.optional(str)),
    "kernel_args": Factor(values.optional(lambda text: " ".join(text.split()))),
    "profile": Factor(choice("none", "cpu", "syscalls"), "none"),
    "reset": Factor(choice("engine", "reboot"), "engine"),
}

# A cell has one factor of each group, at most.
RATES = ("multiplier", "pps", "mbps")
LENGTHS = ("loops", "duration")
ALTERNATIVES = (RATES, LENGTHS)


def factor_name(typed: str) -> str:
    if typed.lower().startswith(CONFIG):
        return CONFIG + typed[len(CONFIG) :]
    name = typed.strip().lower().replace("-", "_").replace(" ", "_")
    if name in FACTORS:
        return name
    if name == "repetitions":
        raise InputError("'repetitions' is no factor. Move it to the top level, or into an include entry.")
    if "." in typed:
        raise InputError(f"'{typed}' is no factor. A suricata.yaml setting is written {CONFIG}KEY.")
    close = difflib.get_close_matches(name, FACTORS, n=1)
    remedy = f"Did you mean '{close[0]}'?" if close else f"The factors are {', '.join(FACTORS)} and {CONFIG}KEY."
    raise InputError(f"'{typed}' is no factor. {remedy}")


def factor_value(name: str, typed: object) -> Value:
    if isinstance(typed, list) and typed and all(isinstance(item, str) for item in typed):
        if name in ("home_net", "cpus"):
            typed = ",".join(typed)
        elif name == "kernel_args":
            typed = " ".join(typed)
        elif name.startswith(CONFIG):
            return json.dumps(typed, ensure_ascii=False)
    if isinstance(typed, list | dict):
        raise InputError(f"{name} has a list or mapping where one value belongs. Write one value there.")
    if not isinstance(typed, str) or not typed.strip():
        raise InputError(f"{name} has an empty value. Give it one, or remove it.")
    try:
        return values.setting(name, typed.strip()) if name.startswith(CONFIG) else FACTORS[name].parse(typed.strip())
    except ValueError as remedy:
        raise InputError(f"{name} cannot be '{typed}': {remedy}.") from None


def rivals(name: str) -> tuple[str, ...]:
    """The factors that say the same thing as this one, itself included."""
    return next((group for group in ALTERNATIVES if name in group), (name,))


def refuse_rivals(names: Collection[str]) -> None:
    for group in ALTERNATIVES:
        if len(chosen := [name for name in group if name in names]) > 1:
            raise InputError(f"{' and '.join(chosen)} are both set. Keep only one of {', '.join(group)}.")


def complete(given: Factors) -> Factors:
    """Every factor of a cell, without values that have no effect in it."""
    cell = {name: factor.default for name, factor in FACTORS.items()} | given
    refuse_rivals([name for name, value in cell.items() if value is not None])
    cell = generator_of(cell).fill(cell)
    if cell["runmode"] != "autofp":
        cell["worker_threads"] = None
    if cell["runmode"] == "single":
        cell["capture_threads"] = 1
    return cell


def cell_id(cell: Factors) -> str:
    """Defaults are left out, so that a release with more factors finds the same cells."""
    telling = {name: value for name, value in cell.items() if name not in FACTORS or value != FACTORS[name].default}
    return hashlib.sha256(json.dumps(telling, sort_keys=True).encode()).hexdigest()[:10]
