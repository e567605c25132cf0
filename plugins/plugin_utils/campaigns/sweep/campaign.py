"""A running sweep: hands its pairs their trials, takes the results, and copes with the loss of a pair."""

from __future__ import annotations

import math
import shutil
import time
from collections import Counter
from dataclasses import dataclass

from .....analysis.suribench.record import Trial
from .....analysis.suribench.store import SET_ASIDE, read_sweep
from .....analysis.suribench.text import counted
from ...design.design import Design
from ...design.plan import Plan
from ...errors import InputError
from ...results.folder import note_set_aside
from ...results.pending import pending_folder
from ...results.room import Room
from ..base import Campaign, Ending, Pair, Request, Turn
from ..busy import Disturbances
from .blocks import Blocks
from .progress import Outlook, Work, duration_range, trial_line, trial_range
from .rounds import Rounds
from .schedule import Demand, Schedule, are_even

# Ansible expands a whole loop of includes before it runs the first, and takes minutes over a thousand.
BATCH_SIZE = 8


@dataclass
class Lane:
    """One pair's part in the run."""

    rounds: Rounds
    disturbances: Disturbances
    # When its current trial began, on the monotonic clock.
    busy_since: float = 0


class Sweep(Campaign):
    name = "sweep"

    @classmethod
    def size(cls, plan: Plan, pairs: int) -> str:
        """The fewest and the most trials, and their time."""
        cells = plan.matrix.cells
        demands = {str(number): Demand(cell.repetitions, cell.stopping) for number, cell in enumerate(cells)}
        most = max(cell.repetitions for cell in cells)
        blocks = Blocks([str(pair) for pair in range(pairs)], {}, most, even=are_even(demands))
        seconds, ends = list(map(plan.seconds, cells)), [blocks.first_and_last(*demand) for demand in demands.values()]
        trials = [sum(end[which] for end in ends) for which in (0, 1)]
        took = [
            sum(s * math.ceil(end[which] / pairs) for s, end in zip(seconds, ends, strict=True)) for which in (0, 1)
        ]
        on = f" on {pairs} pairs" if pairs > 1 else ""
        return f"{counted(len(cells), 'cell')}, {trial_range(*trials)}{on}, about {duration_range(*took)}"

    def begin(self, design: Design, stored: list[Trial]) -> list[str]:
        cells, seed = design.cells.values(), design.plan.matrix.seed
        self.stored, self.room = len(stored), Room(self.folder, cells, stored)
        self.seconds = {cell.id: cell.traffic["seconds"] for cell in cells}
        demands = {cell.id: Demand(cell.repetitions, cell.stopping) for cell in cells}
        self.schedule = Schedule(demands, self.pairs, stored, self.began, self.attempts)
        self.lanes = {p: Lane(Rounds(seed), Disturbances(self.attempts, self.busy_timeout_s)) for p in self.pairs}
        # The trials of this run, and what they took beside their traffic.
        self.done, self.overhead_s = 0, 0.0
        self._require_same_pairs(stored)

        aside = [trial for trial in stored if trial.cause == "set_aside"]
        self.aside = {trial.id for trial in aside if trial.cell in demands}
        listed = (read_sweep(self.folder) or {}).get("set_aside", {})
        self.reasons: dict[str, str] = {trial.id: trial.reason.removeprefix(SET_ASIDE) for trial in aside} | listed
        answered = sum(past.answered for history in self.schedule.history.values() for past in history)
        lines = self._settle()
        kept, (least, most) = answered - len(self.aside), self._outlook().trials_left
        resuming = f"{counted(kept, 'trial')} kept, " if kept else ""
        team = [pair for pair in self.pairs if pair in self.schedule.team]
        on = f" on {', '.join(team)}" if len(self.pairs) > 1 and least else ""
        return [*lines, f"Results in {self.folder}: {resuming}{trial_range(least, most)} to run{on}."]

    def next(self, pair: Pair) -> Turn:
        receiver, lane = pair.design.hosts.receiver, self.lanes[pair.design.hosts.receiver]
        warnings = self._drop_lost(pair.alive) + self._drop_if_busy(receiver)
        if self._is_finished or receiver in self.lost or self.refusal:
            return Turn(done=True, warnings=warnings)
        self.room.require({cell: len(dues) for cell, dues in self.schedule.due.items()})
        lane.busy_since, boots = time.monotonic(), {cell.id: cell.boot for cell in pair.design.cells.values()}
        taken = lane.rounds.take(self.schedule.due_on(receiver), boots, BATCH_SIZE)
        for due in taken:
            self.schedule.hand_out(due)
        return Turn([Request(*due) for due in taken], warnings=warnings)

    def has_news_for(self, receiver: str) -> bool:
        return self._is_finished or receiver in self.lost or bool(self.schedule.due_on(receiver))

    def note(self, trial: Trial) -> list[str]:
        lane = self.lanes[str(trial.receiver)]
        earlier, lane.busy_since = lane.busy_since, time.monotonic()
        self.overhead_s += max(0, lane.busy_since - earlier - (trial.measures.get("traffic_s") or 0))
        self.stored, self.done = self.stored + 1, self.done + 1
        self.room.note(trial)
        lane.disturbances.note(trial)
        self.schedule.note(trial)
        self.schedule.hand_over()
        label, lines = self.labels[str(trial.cell)], []
        for pair in list(self.schedule.pairs):
            if self.schedule.unable(str(trial.cell), pair):
                lines += self._drop(pair, f"gave no valid trial of {label.strip() or 'the cell'}, unlike other pairs")
        if len(self.lanes) > 1:
            label = " ".join(filter(None, (str(trial.receiver).ljust(max(map(len, self.lanes))), label)))
        return [trial_line(trial, label, self._outlook(), self.overhead_s / self.done), *lines]

    def close(self) -> Ending:
        if self.refusal:
            return super().close()
        if not self._is_finished:
            return Ending("", "The sweep stopped before its last trial. Run the same command again to resume.")
        lines, ending = self._settle(), super().close()
        return ending._replace(text="\n".join([ending.text, *lines]))

    @property
    def _is_finished(self) -> bool:
        return not any(self.schedule.due.values())

    def _require_same_pairs(self, stored: list[Trial]) -> None:
        """Cells that have left the matrix stay in the tables, and cannot be run again to match the others."""
        earlier = {str(trial.receiver) for trial in stored if trial.cell not in self.labels and trial.status == "ok"}
        if earlier and not self._is_finished and earlier != (team := set(self.schedule.team) & set(self.pairs)):
            raise InputError(
                f"{self.folder} holds cells that the matrix no longer has, measured on {', '.join(sorted(earlier))}, "
                f"and new trials would run on {', '.join(sorted(team))}. Put those cells back, use the same pairs, "
                "or give results= a new folder."
            )

    def _drop_lost(self, alive: list[str]) -> list[str]:
        """Drop the pairs that have failed. A pair that leaves after all work is done does not count as lost."""
        lines = []
        for pair in [pair for pair in self.schedule.pairs if pair not in alive and not self._is_finished]:
            for due in self.lanes[pair].rounds.given:
                shutil.rmtree(pending_folder(self.folder, Request(*due).id), ignore_errors=True)
            lines += self._drop(pair, "was lost")
        return lines

    def _drop_if_busy(self, pair: str) -> list[str]:
        if pair not in self.schedule.pairs or not (refusal := self.lanes[pair].disturbances.refusal()):
            return []
        if len(self.schedule.pairs) > 1:
            return self._drop(pair, "stayed too busy to measure")
        self.refusal = refusal
        return []

    def _drop(self, pair: str, why: str) -> list[str]:
        self.lost[pair] = why
        self.schedule.drop(pair)
        return [f"The pair of {pair} {why}. Its trials go to {', '.join(self.schedule.pairs)}.", *self._settle()]

    def _settle(self) -> list[str]:
        """Set aside the stored trials that do not count, and restore those that count again."""
        disowned = dict.fromkeys(self.schedule.disown_out_of_memory(), "Another pair took this repetition over.")
        uncounted = self.schedule.uncounted()
        reasons = {name: why for name, why in self.reasons.items() if name not in self.aside} | disowned | uncounted
        if reasons != self.reasons:
            note_set_aside(self.folder, reasons)
        new, self.aside, self.reasons = len(uncounted.keys() - self.aside), set(uncounted), reasons
        return [f"{counted(new, 'trial')} set aside, so that every cell has the same mix of pairs."] if new else []

    def _outlook(self) -> Outlook:
        schedule, owners = self.schedule, self.schedule.blocks.owners
        certain, possible = Counter[tuple[str, float]](), Counter[tuple[str, float]]()
        for cell, dues in schedule.due.items():
            certain.update((owners[due.repetition], self.seconds[cell]) for due in dues)
            if dues and schedule.demands[cell].rule:
                possible.update((owners[number], self.seconds[cell]) for number in schedule.possible(cell))
        return Outlook(self.stored, _by_pair(certain), _by_pair(certain + possible))


def _by_pair(trials: Counter[tuple[str, float]]) -> list[Work]:
    work: dict[str, Work] = {}
    for (pair, seconds), count in trials.items():
        work.setdefault(pair, Work()).add(seconds, count)
    return list(work.values())
