"""What the probes of a search show. Imports without pandas: the playbook chooses its next probe from this too."""

from __future__ import annotations

from collections.abc import Sequence

from ..record import Trial
from .bisected import BISECTING, BisectedSearch
from .measured import MeasuredSearch
from .probes import CEILING, Search, Settings


def searches_of(settings: Settings, probes: Sequence[Trial]) -> list[Search]:
    """One Search for each repetition of a cell. Without probes, a single one that has yet to begin."""
    searches: list[Search] = []
    for number in sorted({probe.repetition or 0 for probe in probes}) or [1]:
        own = [probe for probe in probes if probe.repetition == number]
        kinds = {probe.probe["kind"] for probe in own} - {CEILING}
        searches.append((BisectedSearch if kinds and kinds <= BISECTING else MeasuredSearch)(settings, own))
    return searches
