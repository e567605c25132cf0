"""Reading a matrix file."""

from __future__ import annotations

import difflib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from ....analysis.suribench.stopping import ENOUGH_TRIALS
from .. import plain_yaml
from ..errors import InputError
from ..suricata.config.sensor import Sensor, read_sensor
from .expand import Include, MatrixCell, expand
from .factors import CONFIG, FACTORS, FILE_FACTORS, Factors, complete, factor_name, factor_value
from .repetitions import min_notes, read_repetitions
from .values import Value

SHIPPED = Path(__file__).resolve().parents[3] / "files" / "matrices"
TOP_LEVEL = ("matrix", "repetitions", "seed", "unchecked_config", "search", "obtain")
MOST_TRIALS = 1_000_000


@dataclass
class Matrix:
    path: Path
    cells: list[MatrixCell]
    seed: str
    unchecked_config: list[str]
    notes: list[str]
    # As typed: the search parses it.
    search: dict[str, Any] = field(default_factory=dict)
    # From a path, as the matrix writes it, to where a user gets that file.
    obtain: dict[str, str] = field(default_factory=dict)
    # The user's own files among the base_configs, by their labels.
    sensors: dict[str, Sensor] = field(default_factory=dict)
    # A campaign that chooses its rates as it goes has distinct flows prepared for this many packets.
    spare_packets: int = 0

    def inherited(self, named: Factors) -> Factors:
        """A file that does not exist is reported later, with any others."""
        label = str(named.get("base_config", "minimal"))
        if label not in (*self.sensors, *FILE_FACTORS["base_config"]) and (path := self._found(label)):
            self.sensors[label] = read_sensor(label, path)
        return self.sensors[label].factors(named) if label in self.sensors else {}

    def with_cells(self, added: list[Factors]) -> Matrix:
        """Return a matrix that also has these cells. A value that is new to it is read as if the file had it."""
        matrix, known = replace(self, sensors=dict(self.sensors)), {i for c in self.cells for i in c.factors.items()}
        typed = [
            {
                name: v if v is None or (name, v) in known else factor_value(factor_name(name), str(v))
                for name, v in f.items()
            }
            for f in added
        ]
        return replace(matrix, cells=[*self.cells, *(MatrixCell(complete(matrix.inherited(f) | f), 1) for f in typed)])

    def file(self, factor: str, label: str) -> Path:
        """The file that a factor's value names."""
        if path := self._found(label):
            return path
        raise self._missing([(factor, label), *self._named_files()])

    def _named_files(self) -> Iterator[tuple[str, str]]:
        for factor, keywords in FILE_FACTORS.items():
            labels = dict.fromkeys(cell.factors[factor] for cell in self.cells)
            yield from ((factor, str(label)) for label in labels if label is not None and label not in keywords)

    @property
    def _folders(self) -> list[Path]:
        """Nobody can put a capture inside an installed collection."""
        return [self.path.parent, Path.cwd()] if self.path.resolve().parent == SHIPPED else [self.path.parent]

    def _found(self, label: str) -> Path | None:
        return next((path for folder in self._folders if (path := folder / _expanded(label)).exists()), None)

    def _missing(self, named: Iterable[tuple[str, str]]) -> InputError:
        lines = [
            f"{factor} names {self._folders[-1] / _expanded(label)}, which does not exist. {self.obtain.get(label, '')}"
            for factor, label in dict.fromkeys(named)
            if not self._found(label)
        ]
        base = "the matrix file" + " or the current directory" * (len(self._folders) > 1)
        gap = "\n  " if len(lines) > 1 else " "
        return InputError(gap.join([f"{self.path}:", *map(str.strip, lines), f"Paths are relative to {base}."]))


class _Loader(plain_yaml.Loader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, __ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"line {key.start_mark.line + 1} has braces inside braces. Put text in quotes.")
            if key.value in seen:
                raise InputError(f"line {key.start_mark.line + 1} sets '{key.value}' again. Keep one, or use a list.")
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (the method of Path raises on ~unknown)


def find_matrix(name: str) -> Path:
    for path in (_expanded(name), Path("files/matrices", f"{name}.yml"), SHIPPED / f"{name}.yml"):
        if path.is_file():
            return path.absolute()
    shipped = ", ".join(sorted(path.stem for path in SHIPPED.glob("*.yml")))
    raise InputError(f"There is no matrix '{name}'. Give the path of a file, or one of the names {shipped}.")


def read_matrix(path: Path, repetitions: int = ENOUGH_TRIALS) -> Matrix:
    """`repetitions` applies where the file names none."""
    try:
        text = plain_yaml.read(path)
        if re.search(rb"(?m)^ *\xc2\xa0|:\xc2\xa0", text):
            raise InputError("it has non-breaking spaces, as text copied from a web page does. Type plain spaces.")
        return _matrix(path, plain_yaml.load(text, "it", _Loader), repetitions)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise InputError(
            f"{path}: line {line} is not valid YAML ({error.problem}). "
            "Indent with spaces, not tabs, and put values with special characters in quotes."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not UTF-8 text. Save the matrix as UTF-8.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _matrix(path: Path, document: Any, repetitions: int) -> Matrix:
    top = _top_level(document)
    section = {str(key): value for key, value in top["matrix"].items()}
    special = {key.lower(): section.pop(key) for key in list(section) if key.lower() in ("include", "exclude")}

    axes: dict[str, list[Value]] = {}
    fixed: Factors = {}
    for name, typed in _named(section).items():
        if isinstance(typed, list):
            axes[name] = _axis(name, typed)
        else:
            fixed[name] = factor_value(name, typed)
    excludes = [_factors(entry) for entry in _entries("exclude", special.get("exclude"))]
    includes = [_include(entry) for entry in _entries("include", special.get("include"))]
    matrix = Matrix(path, [], str(top.get("seed", "1")), [], [])
    cells = expand(
        axes, fixed, excludes, includes, read_repetitions(top.get("repetitions", repetitions)), matrix.inherited
    )
    if sum(cell.repetitions for cell in cells) > MOST_TRIALS:
        raise InputError(
            f"it makes more than {MOST_TRIALS:,} trials, the size limit. Lower repetitions, or split the matrix."
        )

    unchecked = top.get("unchecked_config") or []
    keys = [str(key).removeprefix(CONFIG) for key in (unchecked if isinstance(unchecked, list) else [unchecked])]
    notes = _notes(axes, fixed, cells) + min_notes(top.get("repetitions"))
    search = _mapping(top, "search", "max_pps: 500k")
    obtain = {label: str(text) for label, text in _mapping(top, "obtain", "web.pcap: Ask the lab for it.").items()}
    return replace(matrix, cells=cells, unchecked_config=keys, notes=notes, search=search, obtain=obtain)


def _mapping(top: dict[str, Any], name: str, example: str) -> dict[str, Any]:
    typed = top.get(name) or {}
    if not isinstance(typed, dict):
        raise InputError(f"{name} cannot be {typed!r}. Below it, write indented lines such as '{example}'.")
    return {str(key): value for key, value in typed.items()}


def _top_level(document: Any) -> dict[str, Any]:
    if not isinstance(document, dict):
        raise InputError("this is no matrix file. It needs a line 'matrix:', with the factors indented below.")
    top = {str(key).lower(): value for key, value in document.items()}
    for key in top.keys() - set(TOP_LEVEL):
        if key in (*FACTORS, "include", "exclude") or key.startswith(CONFIG):
            raise InputError(f"'{key}' is at the top level. Indent it below 'matrix:'.")
        close = difflib.get_close_matches(key, TOP_LEVEL, n=1)
        remedy = f"Did you mean '{close[0]}'?" if close else f"The top level takes {', '.join(TOP_LEVEL)}."
        raise InputError(f"'{key}' is not known. {remedy}")
    if not isinstance(top.get("matrix"), dict):
        raise InputError("it has no factors. Write 'matrix:', and below it indented lines such as 'pps: [10k, 20k]'.")
    return top


def _named(section: dict[str, Any]) -> dict[str, Any]:
    named = {}
    for key, typed in _flattened(section):
        name = factor_name(key)
        if name in named:
            raise InputError(f"{name} is set twice. Keep one, or use a list.")
        named[name] = typed
    return named


def _flattened(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Settings may be nested below `config`, as they are in suricata.yaml."""
    for key, typed in section.items():
        if isinstance(typed, dict) and typed and f"{prefix}{key}.".lower().startswith(CONFIG):
            yield from _flattened(typed, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", typed


def _axis(name: str, typed: list[Any]) -> list[Value]:
    if not typed:
        raise InputError(f"the axis {name} is empty, which leaves no cell. Give it a value, or remove it.")
    axis = [factor_value(name, item) for item in typed]
    twice, times = Counter(axis).most_common(1)[0]
    if times > 1:
        raise InputError(f"the axis {name} has {twice} twice. Remove one; 'repetitions' repeats a cell.")
    return axis


def _entries(name: str, typed: Any) -> list[dict[str, Any]]:
    entries = [typed] if isinstance(typed, dict) else typed or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) and entry for entry in entries):
        raise InputError(f"{name} takes a list of entries. Write lines such as '- {{load: 4, runmode: autofp}}'.")
    return entries


def _factors(entry: dict[str, Any]) -> Factors:
    return {name: factor_value(name, typed) for name, typed in _named(entry).items()}


def _include(entry: dict[str, Any]) -> Include:
    repetitions = {key: read_repetitions(typed) for key, typed in entry.items() if str(key).lower() == "repetitions"}
    factors = _factors({key: typed for key, typed in entry.items() if key not in repetitions})
    return Include(factors, next(iter(repetitions.values()), None))


def _notes(axes: dict[str, list[Value]], fixed: Factors, cells: list[MatrixCell]) -> list[str]:
    notes = []
    given = axes | fixed
    runmodes = {cell.factors["runmode"] for cell in cells}
    if "worker_threads" in given and runmodes != {"autofp"}:
        notes.append("worker_threads counts only under runmode autofp. Under workers, capture_threads are the workers.")
    if "capture_threads" in given and "single" in runmodes:
        notes.append("runmode single has one thread, whatever capture_threads says.")
    if len(axes.get("home_net", [])) > 1:
        notes.append('home_net is an axis: each value is a cell. One home of several networks is written "A,B".')
    return notes
