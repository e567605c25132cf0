"""What readers rely on in the stored records that they pass around as plain mappings. Other keys may hold anything."""

from typing import Any, TypedDict

from .record import FactorValue
from .search.probes import Settings

Sections = dict[str, dict[str, Any]]


class Probe(TypedDict):
    kind: str
    pps: float | None
    seconds: float
    replays: int
    earlier: int


class _NamedCell(TypedDict):
    id: str
    factors: dict[str, FactorValue]


class _Cell(_NamedCell, total=False):
    repetitions: int
    overrides: list[str]


class _Matrix(TypedDict, total=False):
    name: str


class _Base(TypedDict, total=False):
    changes: list[list[str]]


class _Trace(TypedDict, total=False):
    packets: int


class _Provenance(TypedDict, total=False):
    base_configs: dict[str, _Base]
    traces: dict[str, _Trace]
    suricata: dict[str, Any]
    pairs: Sections


class Sweep(TypedDict, total=False):
    """The parts of sweep.json that tables and reports need."""

    matrix: _Matrix
    cells: list[_Cell]
    search: Settings
    set_aside: dict[str, str]
    provenance: _Provenance


class _MatrixFile(TypedDict):
    path: str


class _Input(TypedDict):
    sha256: str


class _Nic(TypedDict):
    driver: str | None
    mtu: int


class _Host(TypedDict):
    role: str
    nics: dict[str, _Nic]


class _WholeProvenance(TypedDict):
    hosts: dict[str, _Host]
    suricata: dict[str, _Input]
    traces: dict[str, _Input]
    rules: dict[str, _Input]
    base_configs: dict[str, _Input]
    tuning: dict[str, _Input]
    configs: dict[str, str]


class ResumableSweep(TypedDict):
    """The parts of sweep.json that resuming needs, to check that new trials match the stored ones."""

    created: str
    finished: str | None
    matrix: _MatrixFile
    cells: list[_Cell]
    provenance: _WholeProvenance
