"""What one task keeps for the later ones. As variables, thousands of cells would be copied for every task."""

from __future__ import annotations

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from urllib.parse import quote

from ..module_utils.locking import locked
from .ansible_internals import RUN_FOLDER

if TYPE_CHECKING:
    from .campaigns.run import Run
    from .design.design import Design
    from .design.plan import Plan
    from .matrix.file import Matrix

T = TypeVar("T")


@dataclass(frozen=True)
class Slot(Generic[T]):
    name: str

    def of(self, host: str) -> Slot[T]:
        return Slot(f"{self.name}-{quote(host, safe='')}")

    @property
    def file(self) -> Path:
        return RUN_FOLDER / f"suribench-{self.name}"

    def keep(self, value: T) -> None:
        partial = RUN_FOLDER / f"partial-{os.getpid()}"
        partial.write_bytes(pickle.dumps(value))
        partial.replace(self.file)

    def kept(self) -> T:
        return pickle.loads(self.file.read_bytes())

    @contextmanager
    def changing(self) -> Iterator[T]:
        """The other pairs' tasks wait meanwhile."""
        with locked(RUN_FOLDER):
            yield (value := self.kept())
            self.keep(value)


MATRIX: Slot[Matrix] = Slot("matrix")
PLAN: Slot[Plan] = Slot("plan")
# By host, the tickets of the logs that earlier runs never fetched.
KEPT_LOGS: Slot[dict[str, list[str]]] = Slot("kept-logs")
RUN: Slot[Run] = Slot("run")
# Each receiver has these of its own.
DESIGN: Slot[Design] = Slot("design")
PROVENANCE: Slot[dict[str, Any]] = Slot("provenance")
