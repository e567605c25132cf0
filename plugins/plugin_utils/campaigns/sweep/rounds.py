"""The sequence in which one pair runs its trials."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...design.boot import Boot
from ...digest import digest
from .schedule import Due


@dataclass
class Rounds:
    seed: str
    # The rest of the current round, and what the pair has been given of it.
    waiting: list[Due] = field(default_factory=list)
    given: list[Due] = field(default_factory=list)
    begun: int = 0
    # The highest repetition that a round has had.
    reached: int = 0

    def take(self, due: list[Due], boots: Mapping[str, Boot], count: int) -> list[Due]:
        """The next trials. They may reach into the following rounds."""
        left, self.given = set(due), []
        self.waiting = [trial for trial in self.waiting if trial in left]
        while left and len(self.given) < count:
            self.waiting = self.waiting or self._next_round(left, boots)
            self.given.append(self.waiting.pop(0))
            left.remove(self.given[-1])
        return self.given

    def _next_round(self, due: set[Due], boots: Mapping[str, Boot]) -> list[Due]:
        """One repetition of every cell, shuffled, after the retries of earlier rounds.

        Cells that need the same kernel and arguments run together. The blocks swap order from round to round, so that
        each round starts on the boot that the last one ended with.
        """
        self.begun += 1
        self.reached = min((t.repetition for t in due if t.repetition > self.reached), default=self.reached)
        # Repetitions that were handed over, or are tried again, come one of a cell at a time too.
        lowest: dict[tuple[str, bool], Due] = {}
        for trial in sorted(trial for trial in due if trial.repetition <= self.reached):
            lowest.setdefault((trial.cell, trial.repetition == self.reached), trial)
        trials = sorted(lowest.values(), key=lambda t: (t.repetition, digest(self.seed, t.repetition, t.cell)))
        return sorted(trials, key=lambda trial: boots[trial.cell], reverse=self.begun % 2 == 0)
