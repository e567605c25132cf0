"""Which trials are due, on which pair, and which of the stored ones count."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .....analysis.suribench.record import Trial
from .....analysis.suribench.stopping import Measures, Rule
from .blocks import Blocks


class Demand(NamedTuple):
    """What a cell asks for."""

    most: int
    rule: Rule | None = None


def are_even(demands: dict[str, Demand]) -> bool:
    """Whether all cells will have the same number of repetitions."""
    return len(set(demands.values())) == 1 and not any(demand.rule for demand in demands.values())


class Due(NamedTuple):
    cell: str
    repetition: int
    attempt: int


class Attempt(NamedTuple):
    """The few fields of a stored trial that the schedule needs, since it is read and written for every trial."""

    id: str
    repetition: int
    attempt: int
    pair: str
    # Whether it ran in this run, and undisturbed.
    uses_attempt: bool
    answered: bool
    set_aside: bool
    # The measures that decide when the cell stops. None unless the trial is valid.
    measures: Measures | None


class Schedule:
    """A pair goes by its receiver's name. Each run has its own attempts: the cause may have been mended."""

    def __init__(
        self, demands: dict[str, Demand], pairs: list[str], stored: Iterable[Trial], began: str, attempts: int
    ) -> None:
        self.demands, self.pairs, self.began, self.attempts = demands, list(pairs), began, attempts
        self.even = are_even(demands)
        self.history: dict[str, list[Attempt]] = {cell: [] for cell in demands}
        self.due: dict[str, list[Due]] = {}
        # The last attempt that was handed out, by cell and repetition, until its result is in.
        self.running: dict[str, dict[int, int]] = {cell: {} for cell in demands}
        for trial in stored:
            if trial.cell in demands:
                self._add(trial)

        # Pairs that are new to the results join, unless that is slower because finished cells would need more trials.
        known = list(dict.fromkeys(a.pair for __, a in self._answers() if not a.set_aside))
        whole = list(dict.fromkeys(pairs + known))
        teams = [whole] if self.even or not known or len(known) == len(whole) else [whole, known]
        self._share(min(teams, key=self._longest_queue) if len(teams) > 1 else whole)
        self.hand_over()

    def hand_out(self, due: Due) -> None:
        """A pair that loses a block still runs what it was given, so nobody else may get that id."""
        self.running[due.cell][due.repetition] = due.attempt

    def note(self, trial: Trial) -> None:
        running = self.running[str(trial.cell)]
        if running.get(trial.repetition or 0) == trial.attempt:
            del running[trial.repetition or 0]
        self._add(trial)
        self.due[str(trial.cell)] = self._due(str(trial.cell))

    def due_on(self, pair: str) -> list[Due]:
        return [due for dues in self.due.values() for due in dues if self.blocks.owners[due.repetition] == pair]

    def possible(self, cell: str) -> range:
        """The repetitions that a cell will also need if its interval stays wide."""
        end = self._end(cell)
        return range(end + 1, (self.blocks.first_and_last(*self.demands[cell])[1] if self.due[cell] else end) + 1)

    def drop(self, pair: str) -> None:
        self.pairs.remove(pair)
        self.due = {cell: self._due(cell) for cell in self.demands}
        self.hand_over()

    def hand_over(self) -> None:
        """Give what is due on absent pairs to the others. What would then upset the mix of pairs is run again."""
        while self.pairs and (
            stuck := {due.repetition for pair in self.team if pair not in self.pairs for due in self.due_on(pair)}
        ):
            if self.even:
                taken = {number: pair for number, pair in self.blocks.owners.items() if number not in stuck}
                self._share(self.pairs + [pair for pair in self.team if pair not in self.pairs], taken)
            else:
                gone = {self.blocks.owners[number] for number in stuck}
                self._share([pair for pair in self.team if pair not in gone] or self.pairs)

    def unable(self, cell: str, pair: str) -> bool:
        """Whether a pair has used up its attempts on a cell without ever measuring it, while another one has."""
        able = {past.pair for past in self.history[cell] if past.answered}
        tried = Counter(a.repetition for a in self.history[cell] if a.uses_attempt and a.pair == pair)
        return pair not in able and bool(able.intersection(self.pairs)) and self.attempts in tried.values()

    def uncounted(self) -> dict[str, str]:
        """The valid trials that would upset their cell's mix of pairs, by id, with the reason."""
        reasons = {}
        for cell, history in self.history.items():
            valid = set(self._valid(cell))
            kept = valid if self.due[cell] else self.blocks.in_proportion(valid, self._end(cell))
            for past in (past for past in history if past.measures is not None):
                if (owner := self.blocks.owners[past.repetition]) != past.pair:
                    reasons[past.id] = f"{owner} took this repetition of every cell over from {past.pair}."
                elif past.repetition not in kept:
                    reasons[past.id] = "another pair has too few valid trials of this cell to match it."
        return reasons

    def disown_out_of_memory(self) -> list[str]:
        """Running out of memory is no answer once another pair has the block. Return the ids of those trials."""
        disowned = []
        for history in self.history.values():
            for index, a in enumerate(history):
                if a.answered and a.measures is None and a.pair != self.blocks.owners[a.repetition]:
                    history[index] = a._replace(answered=False)
                    disowned.append(a.id)
        return disowned

    def _add(self, trial: Trial) -> None:
        rule, set_aside = self.demands[str(trial.cell)].rule, trial.cause == "set_aside"
        valid = trial.status == "ok" or set_aside
        measures = {name: trial.measures.get(name) for name in (rule.measures if rule else ())} if valid else None
        place = trial.id, trial.repetition or 0, trial.attempt or 0, str(trial.receiver)
        uses_attempt = trial.run == self.began and not trial.disturbed
        past = Attempt(*place, uses_attempt, valid or trial.out_of_memory, set_aside, measures)
        self.history[str(trial.cell)].append(past)

    def _answers(self) -> Iterator[tuple[str, Attempt]]:
        return ((cell, past) for cell, history in self.history.items() for past in history if past.answered)

    def _share(self, team: list[str], taken: dict[int, str] | None = None) -> None:
        if taken is None:
            # A block stays with the pair that has done most of it.
            done: dict[int, Counter[str]] = defaultdict(Counter)
            for __, past in self._answers():
                if past.pair in team:
                    done[past.repetition][past.pair] += 1 if past.set_aside else 2
            taken = {number: counts.most_common(1)[0][0] for number, counts in done.items()}
        most = max(demand.most for demand in self.demands.values())
        takers = [pair for pair in team if pair in self.pairs] if self.even else team
        self.blocks = Blocks(takers, taken, most, even=self.even)
        self.team = team
        # Pairs outside the team may have run more repetitions than it needs.
        for __, past in self._answers():
            self.blocks.owners.setdefault(past.repetition, team[0])
        self.due = {cell: self._due(cell) for cell in self.demands}

    def _longest_queue(self, team: list[str]) -> int:
        self._share(team)
        self.hand_over()
        return max(len(self.due_on(pair)) for pair in self.pairs)

    def _counted(self, cell: str) -> dict[int, Attempt]:
        owners = self.blocks.owners
        return {a.repetition: a for a in self.history[cell] if a.answered and a.pair == owners[a.repetition]}

    def _valid(self, cell: str) -> dict[int, Measures]:
        return {number: a.measures for number, a in self._counted(cell).items() if a.measures is not None}

    def _end(self, cell: str) -> int:
        """How many repetitions a cell needs, as far as its trials tell."""
        rule, ends, (first, last) = (
            self.demands[cell].rule,
            self.blocks.ends,
            self.blocks.first_and_last(*self.demands[cell]),
        )
        if not rule:
            return last
        counted, valid = self._counted(cell), self._valid(cell)
        end = ends[bisect_left(ends, min(max([first, *counted]), last))]
        while end < last and not self._lacking(cell, end):
            kept = [valid[number] for number in self.blocks.in_proportion(set(valid), end)]
            if not kept or rule.is_met(kept):
                break
            end = ends[bisect_right(ends, end)]
        return end

    def _lacking(self, cell: str, end: int) -> list[int]:
        counted, owners, history = self._counted(cell), self.blocks.owners, self.history[cell]
        tried = Counter((past.repetition, past.pair) for past in history if past.uses_attempt)
        ever = {(past.repetition, past.pair) for past in history}
        measurable = any(past.answered for past in history)

        def is_open(number: int, pair: str) -> bool:
            # An absent pair's block is not run again just for a cell that fails everywhere.
            return (
                tried[number, pair] < self.attempts if pair in self.pairs else measurable or (number, pair) not in ever
            )

        return [number for number in range(1, end + 1) if number not in counted and is_open(number, owners[number])]

    def _due(self, cell: str) -> list[Due]:
        last = Counter(self.running[cell])
        for past in self.history[cell]:
            last[past.repetition] = max(last[past.repetition], past.attempt)
        return [Due(cell, number, last[number] + 1) for number in self._lacking(cell, self._end(cell))]
