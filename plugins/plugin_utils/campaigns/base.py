"""A campaign chooses the next trials from the results so far. The role `sweep` has the one loop that runs them."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from ....analysis import suribench
from ....analysis.suribench.record import Trial
from ....analysis.suribench.store import read_trials
from ....analysis.suribench.text import counted
from ...module_utils.order import EngineOrder, Probe, Traffic, Warm
from ..design.design import Design
from ..design.hosts import Json
from ..design.plan import Plan
from ..matrix.factors import Factors
from ..matrix.file import Matrix, read_matrix
from ..results import provenance
from ..results.folder import Choice, close_results, now, open_results, release_results
from ..results.likeness import require_alike
from .progress import cell_labels, result_text


@dataclass(frozen=True)
class Request:
    """One of a cell's trials, as a campaign asks for it. What it leaves None is as the cell was designed."""

    cell: str
    repetition: int = 1
    attempt: int = 1
    # A file in roles/sweep/tasks/steps. By default a whole trial, with an engine of its own.
    steps: str | None = None
    # Whether the steps end by committing a trial.
    commits: bool = True
    engine: EngineOrder | None = None
    traffic: Traffic | None = None
    probe: Probe | None = None
    warm: Warm | None = None

    @property
    def id(self) -> str:
        return f"{self.cell}-r{self.repetition:03}-" + (f"p{self.attempt:02}" if self.probe else f"a{self.attempt}")


@dataclass(frozen=True)
class Turn:
    """A pair's next few trials. An empty turn makes the pair wait for the other pairs."""

    requests: list[Request] = field(default_factory=list)
    # Cells for every pair to fit and stage before its next turn. They have the builds and NICs of the matrix's.
    new_cells: list[Factors] = field(default_factory=list)
    done: bool = False
    warnings: list[str] = field(default_factory=list)


class Pair(NamedTuple):
    """The pair whose turn it is."""

    design: Design
    # The receivers that have not failed.
    alive: list[str]
    sender_cpus: list[int]


class Ending(NamedTuple):
    text: str
    # If set, the playbook fails with this message.
    failure: str | None = None


class Campaign:
    """A subclass needs only `next`. It is stored between tasks, so it holds no design."""

    name: ClassVar[str]
    # Whether it takes one sender for each receiver, at most.
    one_sender: ClassVar[bool] = False
    # Whether its results are trials in a results folder.
    stores_trials: ClassVar[bool] = True

    @classmethod
    def read(cls, path: Path) -> Matrix:
        """Raise InputError for a matrix that it cannot use."""
        return read_matrix(path)

    @classmethod
    def size(cls, plan: Plan, pairs: int) -> str:
        """Describe in words how much work the plan is."""
        return counted(len(plan.matrix.cells), "cell")

    def __init__(self, pairs: list[str], attempts: int, busy_timeout_s: float) -> None:
        self.pairs, self.attempts, self.busy_timeout_s, self.began = pairs, attempts, busy_timeout_s, now()
        # Why each pair that left did so, and why the last one has stopped, if its machine stayed busy.
        self.lost: dict[str, str] = {}
        self.refusal: str | None = None

    def open(self, designs: list[Design], found: list[Json], choice: Choice) -> list[str]:
        """Record what the pairs will run, at first and again with new cells. Return what the user should know."""
        require_alike(designs, found)
        self.folder, lines = open_results(
            designs[0], provenance.joined(found), choice, self.name, self.about(designs[0])
        )
        self.labels = cell_labels(list(designs[0].cells.values()))
        return lines

    def about(self, design: Design) -> Json:
        """What sweep.json is to say of this campaign."""
        return {}

    def begin(self, design: Design, stored: list[Trial]) -> list[str]:
        """Take up the trials of earlier runs."""
        return [f"Results in {self.folder}."]

    def next(self, pair: Pair) -> Turn:
        raise NotImplementedError

    def has_news_for(self, receiver: str) -> bool:
        """Whether a pair that waits should take its turn."""
        return True

    def note(self, trial: Trial) -> list[str]:
        """Take a committed trial, and return the progress lines to print."""
        return [f"{self.labels[str(trial.cell)]}  {result_text(trial)}"]

    def note_reading(self, receiver: str, cell: str, reading: Json) -> None:
        """Take what was found by steps that commit no trial."""
        raise NotImplementedError

    def close(self) -> Ending:
        if self.refusal:
            # Write trials.csv, for each trial's reason. The summary is not shown: it would read as a verdict.
            suribench.summarize(self.folder)
            return Ending("", self.refusal)
        trials = read_trials(self.folder)
        close_results(self.folder, trials, self.lost)
        text = f"\n{suribench.summarize(self.folder)}"
        release_results(self.folder)
        if any(trial.status == "ok" or trial.out_of_memory for trial in trials):
            return Ending(text)
        return Ending(text, f"No trial is valid. {self.folder / 'trials.csv'} has each one's reason.")
