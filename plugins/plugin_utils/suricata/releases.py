"""How the counters of older releases differ."""

from __future__ import annotations

import re

from ...module_utils.order import EngineOrder


def release_of(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def misreads_its_ring(engine: EngineOrder) -> bool:
    """A capture thread searches the ring while the workers release frames. It may read one twice, or pass one over."""
    release = release_of(engine["version"])
    is_mended = release >= (6, 0, 4) or (5, 0, 8) <= release < (6,)
    return engine["runmode"] == "autofp" and bool(engine["interfaces"]) and not is_mended


def must_stop_to_count(engine: EngineOrder) -> bool:
    """Whether only the engine's last record is sure to have the kernel's counters, which the ledger needs."""
    # 3.x reads them only while packets arrive.
    return misreads_its_ring(engine) or release_of(engine["version"]) < (4,)
