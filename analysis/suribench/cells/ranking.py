"""Rank the cells of each traffic group, and tell real differences from noise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import comb, inf
from typing import Literal

import numpy as np

from ..stats import ALPHA, false_discovery_cutoff, p_exceeds, shown_close
from ..stopping import ENOUGH_TRIALS
from ..text import number
from .cell import BACKLOG, Cell
from .detections import changes_text, detects_less, loses_more, misses, sighted_first
from .effects import EFFECT, all_know, has_runtime, worsening
from .groups import Group

# Among many obvious differences, a false discovery rate alone would let the best cell beat its equals by luck.
LARGEST_P = 0.01

Verdict = Literal[
    "best",
    "best median",
    "level",
    "undecided",
    "behind",
    "detects less",
    "not loss-free",
    "too few trials",
    "only cell",
    "no valid trial",
    "out of memory",
]
OPEN = ("undecided", "too few trials")


@dataclass
class Standing:
    """A cell's place in its group. The verdict and the gap are against the group's first cell."""

    cell: Cell
    rank: int | None
    verdict: Verdict
    gap: str = ""


def criteria(cells: Sequence[Cell]) -> list[str]:
    """What cells are ranked by: loss, then any backlog in its place, then cost; or how fast they read a file."""
    offline = all(cell.offline for cell in cells)
    if offline and all_know(cells, "achieved_pps"):
        return ["achieved_pps"]
    cpu = ["host_cpu_percent", *(["setup_cpu_percent"] if has_runtime(cells) else []), "cpu_percent"]
    backlog = [BACKLOG] if any(map(EFFECT.hides_overload, cells)) else []
    choices = [["loss_percent", "decoded"], backlog, ["traffic_s"] if offline else cpu]
    chosen = [next((measure for measure in options if all_know(cells, measure)), None) for options in choices]
    return [measure for measure in chosen if measure]


def rank(groups: Sequence[Group]) -> dict[Group, list[Standing]]:
    """Each group's cells, best first."""
    contests = {group: _Contest(group) for group in groups}
    # Every pair counts as a test, because the data picked the pairs that are shown.
    cutoff = false_discovery_cutoff(np.concatenate([[], *(p for c in contests.values() for p in c.p_values())]))
    return {group: contest.standings(min(cutoff, contest.largest_p)) for group, contest in contests.items()}


def falls_short(cell: Cell) -> bool:
    """Whether a cell crashed or had shortfalls. If its logs cannot prove a trial loss-free, half must have had one."""
    judged = any(trial.loss_free for trial in cell.trials)
    return cell.has_crashed or (cell.short_trials > 0 and (judged or 2 * cell.short_trials >= len(cell.trials)))


class _Contest:
    def __init__(self, group: Group) -> None:
        # The trials that survived are no fair sample of a cell that ran out of memory.
        self.cells = [cell for cell in group.cells if cell.trials and not cell.out_of_memory]
        self.unranked = [cell for cell in group.cells if not cell.trials or cell.out_of_memory]
        self.index = {cell: index for index, cell in enumerate(self.cells)}
        self.measures = criteria(self.cells)
        self.largest_p = max(LARGEST_P, ALPHA / max(comb(len(self.cells), 2), 1))
        self.p = {}
        for measure in self.measures:
            one_sided = p_exceeds([cell.sample(measure) for cell in self.cells])
            self.p[measure] = 2 * np.minimum(one_sided, one_sided.T)

    def p_values(self) -> Iterator[np.ndarray]:
        """A p-value for every two cells whose values lie far enough apart to show an effect."""
        for measure, p in self.p.items():
            low, high = np.array([cell.sample(measure)[[0, -1]] for cell in self.cells]).T
            span = np.maximum.outer(high, high) - np.minimum.outer(low, low)
            yield p[np.triu(span > EFFECT.floor(measure, self.cells[0]), k=1)]

    def standings(self, cutoff: float) -> list[Standing]:
        ordered = sighted_first(self._ordered())
        ranked = [Standing(cell, 1, "best" if len(ordered) > 1 else "only cell") for cell in ordered[:1]]
        place = 1
        for position, cell in enumerate(ordered[1:], start=2):
            # A cell shares the rank of the first in its tier, so that small steps cannot chain up to a large one.
            verdict, gap = self._judge(ordered[place - 1], cell, cutoff)
            if gap and verdict != "undecided":
                place = position
            ranked.append(Standing(cell, place, *self._judge(ordered[0], cell, cutoff)))
        if any(standing.verdict == "level" for standing in ranked):
            ranked[0].verdict = "level"
        elif any(standing.verdict in OPEN for standing in ranked):
            ranked[0].verdict = "best median"
        return ranked + [
            Standing(cell, None, "out of memory" if cell.out_of_memory else "no valid trial") for cell in self.unranked
        ]

    def _ordered(self) -> list[Cell]:
        if not self.measures:
            return self.cells
        first, *rest = self.measures
        least = _best(first, self.cells)
        least_behind = _best(BACKLOG, [cell for cell in self.cells if EFFECT.hides_overload(cell)] or self.cells)

        def key(cell: Cell) -> tuple[float, ...]:
            gap = worsening(first, least, cell)
            costs = [_telling_gap(m, least_behind, cell) if m == BACKLOG else cell.median(m, inf) for m in rest]
            beyond_strays = gap if gap > EFFECT.floor(first, least) else 0
            loss = _telling_gap(first, least, cell)
            return falls_short(cell), cell.has_crashed, loss, *costs, beyond_strays, cell.median("wrong_thread", 0)

        return sorted(self.cells, key=key)

    def _judge(self, ahead: Cell, cell: Cell, cutoff: float) -> tuple[Verdict, str]:
        if detects_less(cell, ahead) and not loses_more(cell, ahead):
            return "detects less", changes_text(misses(cell, ahead))
        if cell.has_crashed and not ahead.has_crashed:
            return "not loss-free", cell.shortfall_text
        gaps = [m for m in self.measures if worsening(m, ahead, cell) > EFFECT.of(m, ahead)]
        for measure in gaps:
            # Cost decides only between cells that both kept up, or that both did not.
            decides = measure == self.measures[0] or falls_short(cell) == falls_short(ahead)
            if decides and self.p[measure][self.index[ahead], self.index[cell]] <= cutoff:
                return "behind", _gap_text(measure, ahead, cell)
        if falls_short(cell) and not falls_short(ahead):
            lost = gaps[:1] == self.measures[:1] and gaps
            return "not loss-free", _gap_text(gaps[0], ahead, cell) if lost else cell.shortfall_text
        if not gaps and self.measures and all(_close(measure, ahead, cell) for measure in self.measures):
            return "level", ""
        enough = min(len(ahead.trials), len(cell.trials)) >= ENOUGH_TRIALS
        return "undecided" if enough else "too few trials", _gap_text(gaps[0], ahead, cell) if gaps else ""


def _best(measure: str, cells: Sequence[Cell]) -> Cell:
    return min(cells, key=lambda cell: worsening(measure, cells[0], cell))


def _telling_gap(measure: str, reference: Cell, cell: Cell) -> float:
    """A gap that is too small to matter must not outweigh one in cost."""
    gap = worsening(measure, reference, cell)
    return gap if abs(gap) > EFFECT.of(measure, reference) else 0


def _close(measure: str, ahead: Cell, cell: Cell) -> bool:
    return shown_close(ahead.sample(measure), cell.sample(measure), EFFECT.of(measure, ahead))


def _gap_text(measure: str, ahead: Cell, cell: Cell) -> str:
    gap, reference = worsening(measure, ahead, cell), ahead.median(measure)
    if measure == "loss_percent":
        return f"{number(gap)} points more loss"
    if measure == BACKLOG:
        return f"{number(gap)} s more backlog"
    amount = f"{number(round(100 * gap / reference, 1))}%" if reference else number(gap)
    what = {
        "decoded": "fewer packets decoded",
        "achieved_pps": "fewer packets/s",
        "traffic_s": "more time",
        "host_cpu_percent": "more receiver CPU",
    }
    return f"{amount} {what.get(measure, 'more CPU')}"
