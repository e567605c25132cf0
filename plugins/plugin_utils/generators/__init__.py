"""The values of the factor `generator`. Each file here lists those that it describes in `GENERATORS`."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from .base import Generator

_FILES = sorted(Path(__file__).parent.glob("[a-z]*.py"), reverse=True)
BY_NAME: dict[str, Generator[Any]] = {
    generator.name: generator
    for file in _FILES
    for generator in getattr(import_module(f".{file.stem}", __name__), "GENERATORS", ())
}


def generator_of(factors: Mapping[str, Any]) -> Generator[Any]:
    return BY_NAME[factors.get("generator") or "tcpreplay"]
