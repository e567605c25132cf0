"""What Suricata itself complained of: the rules that it rejected, and its warnings and errors."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..cells.cell import Cell
from ..experiment import Experiment
from ..text import counted, leaves, listed

# Suricata prints this advice for every af-packet entry, whether or not a setting took effect.
ADVICE = re.compile(r"AF_PACKET \S+ is recommended")
OF_A_SETTING = re.compile(r"invalid|unknown|ignor|disabl|default|not (support|built|compiled|avail)|no output", re.I)
MOST_WARNINGS, LONGEST = 5, 200


def complaints(experiment: Experiment) -> Iterator[str]:
    yield from _rejections(experiment)
    cells: dict[str, list[Cell]] = {}
    for cell in experiment.cells:
        for warning in dict.fromkeys(text for trial in cell.attempts for text in trial.engine.warnings):
            if not ADVICE.search(warning):
                cells.setdefault(warning, []).append(cell)
    for warning in sorted(cells, key=lambda text: not OF_A_SETTING.search(text))[:MOST_WARNINGS]:
        yield f'Suricata warned{_where(experiment, cells[warning])}: "{_cut(warning, LONGEST)}".'
    if len(cells) > MOST_WARNINGS:
        yield f"Suricata gave {counted(len(cells) - MOST_WARNINGS, 'more warning')}; see Provenance in the report."


def _rejections(experiment: Experiment) -> Iterator[str]:
    alike: dict[tuple[str, int, tuple[str, ...]], list[Cell]] = {}
    for cell in experiment.cells:
        rules = tuple(f"{rule}: {reason}" for rule, reason in cell.rejected_rules.items())
        if count := max((trial.engine.rules_rejected or 0 for trial in cell.attempts), default=0) or len(rules):
            alike.setdefault((cell.version, count, rules), []).append(cell)
    for (version, count, rules), cells in alike.items():
        yield _rejection(f"Suricata {version}".strip(), count, _where(experiment, cells), rules)
    # The test of the rules before the sweep has seen them too, even if no trial ran.
    for path, tested in leaves(experiment.provenance):
        if path[-1] == "rejected" and tested and not alike:
            yield _rejection(f"{' '.join(path[:-1])}: Suricata", len(tested), "", tuple(map(str, tested)))


def _rejection(who: str, count: int, where: str, rules: tuple[str, ...]) -> str:
    which = f": {listed([_cut(rule, 140) for rule in rules])}" if rules else ""
    return f"{who} rejected {counted(count, 'rule')}{where}{which}."


def _where(experiment: Experiment, cells: list[Cell]) -> str:
    if len(cells) == sum(bool(cell.attempts) for cell in experiment.cells):
        return ""
    return f" with {listed([experiment.label(cell) for cell in cells], 3)}"


def _cut(text: str, length: int) -> str:
    return text.rstrip(".") if len(text) <= length else f"{text[: length - 3]}..."
