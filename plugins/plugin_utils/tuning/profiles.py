"""Tunings: the files in files/tunings, and the user's own from `tuning_profiles`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..errors import InputError


def _idle_state(value: object) -> int | str:
    if not re.fullmatch(r"\d+(us)?", text := str(value)):
        raise ValueError("give the number of an idle state, or the longest time to wake, such as 80us")
    return int(text) if text.isdigit() else text


_SHIPPED = Path(__file__).parents[3] / "files/tunings"
_COUNTS = ("rss_queues", "nic_ring", "capture_threads")
# Of the fields that are factors too.
CHOICES = {
    "xdp": ["none", "soft", "driver", "hw"],
    "cluster_type": ["cluster_flow", "cluster_qm", "cluster_cpu", "cluster_ebpf"],
    "rss_key": ["symmetric", "driver"],
}
_FIELDS: dict[str, dict[str, Any]] = {
    **{factor: {"choices": choices, "no_log": False} for factor, choices in CHOICES.items()},
    **{count: {"type": "int"} for count in _COUNTS},
    "layout": {"choices": ["none", "irq_per_worker", "irq_core"]},
    "isolate": {"type": "bool"},
    "cpu_redirect": {"type": "bool"},
    "ebpf_filter": {},
    "ebpf_lb": {},
    "hash_fields": {"choices": ["sd", "sdfn"]},
    "coalescing": {"type": "dict", "options": {"adaptive": {"type": "bool"}, "usecs": {"type": "int"}}},
    "governor": {},
    "max_cstate": {"type": _idle_state},
    "kernel_args": {"type": "list", "elements": "str"},
    "config": {"type": "dict"},
    "scaled_config": {"type": "dict"},
}


@dataclass(frozen=True)
class Tuning:
    """docs/tuning.md explains each field. None leaves a thing as the host was found."""

    xdp: str = "none"
    cluster_type: str = "cluster_flow"
    rss_key: str | None = None
    rss_queues: int | None = None
    nic_ring: int | None = None
    capture_threads: int | None = None
    layout: str = "none"
    isolate: bool = False
    cpu_redirect: bool = False
    ebpf_filter: str | None = None
    ebpf_lb: str | None = None
    hash_fields: str | None = None
    coalescing: dict[str, Any] | None = None
    governor: str | None = None
    max_cstate: int | str | None = None
    kernel_args: list[str] = field(default_factory=list)
    config: dict[str, Any] = field(default_factory=dict)
    scaled_config: dict[str, Any] = field(default_factory=dict)


def load_tuning(name: str, user_profiles: Mapping[str, Any] | None) -> Tuning:
    """Return a tuning with all that it extends. Raise InputError for an unknown name or a faulty entry."""
    if not isinstance(user_profiles or {}, Mapping):
        raise InputError("tuning_profiles must map each tuning's name to its values.")
    own = {str(key): values for key, values in (user_profiles or {}).items()}
    for taken in own.keys() & _shipped().keys():
        raise InputError(f"tuning_profiles: {taken} is built in. Give yours another name, with `extends: {taken}`.")
    values = _flatten(str(name), {**_shipped(), **own}, ())
    checked = ArgumentSpecValidator(_FIELDS).validate({k: v for k, v in values.items() if v is not None})
    if checked.error_messages:
        raise InputError(f"Tuning {name}: {' '.join(checked.error_messages)}")
    tuning = Tuning(**{key: value for key, value in checked.validated_parameters.items() if value is not None})
    for count in _COUNTS:
        if getattr(tuning, count) is not None and getattr(tuning, count) < 1:
            raise InputError(f"Tuning {name}: {count} must be 1 or more.")
    return tuning


def tuning_names(user_profiles: Mapping[str, Any]) -> list[str]:
    """The shipped tunings, those that ask the least of a host first, and then the user's."""
    shipped = sorted(_shipped(), key=lambda name: (len(_flatten(name, _shipped(), ())), name != "none"))
    return list(dict.fromkeys([*shipped, *map(str, user_profiles)]))


@cache
def _shipped() -> dict[str, Any]:
    return {file.stem: yaml.safe_load(file.read_text()) for file in sorted(_SHIPPED.glob("*.yml"))}


def _flatten(name: str, known: Mapping[str, Any], heirs: tuple[str, ...]) -> dict[str, Any]:
    # The matrix forgives capitals, so this does too.
    name = name if name in known else name.lower()
    if name not in known:
        raise InputError(f"There is no tuning {name}. Choose {', '.join(known)}, or add it to tuning_profiles.")
    if name in heirs:
        raise InputError(f"Tuning {name} extends itself: {' > '.join([*heirs, name])}. Remove one `extends`.")
    if not isinstance(known[name], Mapping):
        raise InputError(f"Tuning {name} must be a mapping, such as {{extends: septun2, nic_ring: 1024}}.")
    values = dict(known[name])
    base = _flatten(str(values.pop("extends")), known, (*heirs, name)) if "extends" in values else {}
    for section in ("config", "scaled_config"):
        if isinstance(values.get(section), Mapping):
            values[section] = {**(base.get(section) or {}), **values[section]}
    return {**base, **values}
