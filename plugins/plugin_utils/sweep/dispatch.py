"""A running sweep: hands its pairs their trials, takes the results, and copes with the loss of a pair."""

from __future__ import annotations

import shutil
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ....analysis.suribench.record import Trial
from ....analysis.suribench.store import read_trial
from ....analysis.suribench.text import counted
from ..errors import InputError
from .boot import standing_boot
from .busy import Disturbances
from .design import Design
from .hosts import Json
from .pending import pending_folder, place_order
from .progress import Outlook, Work, cell_labels, trial_line
from .results import store_trial
from .room import Room
from .rounds import Rounds
from .schedule import SET_ASIDE, Demand, Schedule

# Ansible expands a whole loop of includes before it runs the first, and takes minutes over a thousand.
BATCH_SIZE = 8


@dataclass
class Lane:
    """One pair's part in the run."""

    rounds: Rounds
    disturbances: Disturbances
    # On the monotonic clock: when its current trial began, and since when it has waited for other pairs.
    busy_since: float = 0
    idle_since: float | None = None


class Dispatcher:
    def __init__(
        self,
        design: Design,
        pairs: list[str],
        folder: Path,
        stored: list[Trial],
        began: str,
        attempts: int,
        busy_s: float,
    ) -> None:
        experiments = design.experiments
        self.folder, self.stored = folder, len(stored)
        self.labels = cell_labels(experiments)
        self.room = Room(folder, experiments, stored)
        self.seconds = {e.id: e.traffic["seconds"] for e in experiments}
        self.schedule = Schedule(
            {e.id: Demand(e.repetitions, e.stopping) for e in experiments},
            pairs,
            stored,
            began,
            attempts,
        )
        self.lanes = {pair: Lane(Rounds(design.plan.matrix.seed), Disturbances(attempts, busy_s)) for pair in pairs}
        self.aside = {t.id for t in stored if t.reason.startswith(SET_ASIDE) and t.cell in self.labels}
        self.kept = sum(outcome.answered for outcomes in self.schedule.outcomes.values() for outcome in outcomes)
        # The trials of this run, and what they took beside their traffic.
        self.done, self.overhead_s = 0, 0.0
        # Why each pair that left did so.
        self.lost: dict[str, str] = {}
        # Why the last pair has stopped, if its machine stayed busy.
        self.refusal: str | None = None
        # Cells that have left the matrix stay in the tables, and cannot be run again to match the others.
        earlier = {str(trial.receiver) for trial in stored if trial.cell not in self.labels and trial.status == "ok"}
        if earlier and not self.is_finished and earlier != (team := set(self.schedule.team) & set(pairs)):
            raise InputError(
                f"{folder} holds cells that the matrix no longer has, measured on {', '.join(sorted(earlier))}, and "
                f"new trials would run on {', '.join(sorted(team))}. Put those cells back, use the same pairs, or "
                "give results= a new folder."
            )

    @property
    def is_finished(self) -> bool:
        return not any(self.schedule.due.values())

    def has_news_for(self, pair: str) -> bool:
        return self.is_finished or pair in self.lost or bool(self.schedule.due_on(pair))

    def require_room(self) -> None:
        self.room.require({cell: len(dues) for cell, dues in self.schedule.due.items()})

    def orders(self, design: Design) -> list[Json]:
        """The next few trials of the pair that the design is for."""
        self.require_room()
        hosts, experiments = design.hosts, {experiment.id: experiment for experiment in design.experiments}
        rounds, boots = self.lanes[hosts.receiver].rounds, {e.id: e.boot for e in design.experiments}
        reboots = set(boots.values()) != {standing_boot(hosts)}
        self.lanes[hosts.receiver].busy_since = time.monotonic()
        orders = []
        for due in rounds.take(self.schedule.due_on(hosts.receiver), boots, BATCH_SIZE):
            self.schedule.hand_out(due)
            experiment = experiments[due.cell]
            orders.append(
                {
                    "id": due.id,
                    **due._asdict(),
                    "factors": experiment.factors,
                    "receiver": hosts.receiver,
                    "sender": ", ".join(share["sender"] for share in experiment.traffic.get("shares", ()))
                    or hosts.sender,
                    "shared_kernel": hosts.shared_kernel,
                    "engine": experiment.engine,
                    "traffic": experiment.traffic,
                    "starts_block": reboots and experiment.boot != rounds.booted,
                    "run": self.schedule.began,
                }
            )
            rounds.booted = experiment.boot
        return [place_order(self.folder, order) for order in orders]

    def note(self, trial: Trial) -> str:
        """Take a trial's result, and return its line."""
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
                lines += self._drop(pair, f"gave no valid trial of {label.strip() or 'the cell'}, unlike another")
        if len(self.lanes) > 1:
            label = " ".join(filter(None, (str(trial.receiver).ljust(max(map(len, self.lanes))), label)))
        return "\n".join([trial_line(trial, label, self.outlook(), self.overhead_s / self.done), *lines])

    def drop_lost(self, alive: list[str]) -> list[str]:
        """Once all is done, pairs leave without being lost."""
        lines = []
        for pair in [pair for pair in self.schedule.pairs if pair not in alive and not self.is_finished]:
            for due in self.lanes[pair].rounds.given:
                shutil.rmtree(pending_folder(self.folder, due.id), ignore_errors=True)
            lines += self._drop(pair, "was lost")
        return lines

    def drop_if_busy(self, pair: str) -> list[str]:
        if pair not in self.schedule.pairs or not (refusal := self.lanes[pair].disturbances.refusal()):
            return []
        if len(self.schedule.pairs) > 1:
            return self._drop(pair, "stayed too busy to measure")
        self.refusal = refusal
        return []

    def _drop(self, pair: str, why: str) -> list[str]:
        self.lost[pair] = why
        self.schedule.drop(pair)
        return [f"The pair of {pair} {why}. Its trials go to {', '.join(self.schedule.pairs)}.", *self.settle()]

    def settle(self) -> list[str]:
        """Set aside the stored trials that do not count, and restore those that count again."""
        for name in self.schedule.disown_out_of_memory():
            trial = read_trial(self.folder / "trials" / name)
            trial.out_of_memory, trial.reason = False, f"{trial.reason} Another pair took this repetition over."
            store_trial(trial, self.folder / "trials" / name)
        reasons = self.schedule.uncounted()
        for name in self.aside ^ reasons.keys():
            trial = read_trial(self.folder / "trials" / name)
            trial.status, trial.reason = ("invalid", SET_ASIDE + reasons[name]) if name in reasons else ("ok", "")
            store_trial(trial, self.folder / "trials" / name)
        new, self.aside = len(reasons.keys() - self.aside), set(reasons)
        return [f"{counted(new, 'trial')} set aside, so that every cell has the same mix of pairs."] if new else []

    def outlook(self) -> Outlook:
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
