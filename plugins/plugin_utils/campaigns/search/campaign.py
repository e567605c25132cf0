"""One run of search.yml: which pair does which search, and what it remembers from probe to probe."""

from __future__ import annotations

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from .....analysis import suribench
from .....analysis.suribench.record import Trial
from .....analysis.suribench.search.measured import MeasuredSearch
from .....analysis.suribench.search.probes import CEILING, ZERO_LOSS, Search
from .....analysis.suribench.store import read_trial
from .....analysis.suribench.text import counted
from ...design.design import Design
from ...design.hosts import Json
from ...design.plan import Plan
from ...digest import digest
from ...matrix.file import Matrix
from ..base import Campaign, Ending, Pair, Request, Turn
from ..busy import Disturbances
from .choosing import NextProbe, next_probe
from .matrix import read_search, read_settings, size_in_words
from .prober import Prober, WarmEngine
from .progress import probe_line

# Far more than any search needs whose probes agree with each other.
MOST_PROBES = 60

# A cell's id, and a repetition.
Job = tuple[str, int]


@dataclass
class Lane:
    """One pair's part in the run. A search stays on its pair, whose engine is warm."""

    disturbances: Disturbances
    job: Job | None = None
    running: WarmEngine | None = None


class RateSearch(Campaign):
    name, one_sender = "search", True

    @classmethod
    def read(cls, path: Path) -> Matrix:
        return read_search(path)

    @classmethod
    def size(cls, plan: Plan, pairs: int) -> str:
        return size_in_words(plan.matrix, pairs)

    def about(self, design: Design) -> Json:
        return {"search": asdict(read_settings(design.plan.matrix))}

    def begin(self, design: Design, stored: list[Trial]) -> list[str]:
        self.settings = read_settings(design.plan.matrix)
        self.lanes = {pair: Lane(Disturbances(self.attempts, self.busy_timeout_s)) for pair in self.pairs}
        self.unanswered = 0
        # Repetitions are the outer loop, as in a sweep, and cells that need one boot stay together.
        self.waiting: list[Job] = []
        for number in range(1, 1 + max(cell.repetitions for cell in design.cells.values())):
            due = [cell for cell in design.cells.values() if cell.repetitions >= number]
            due.sort(key=lambda cell: digest(design.plan.matrix.seed, number, cell.id))
            due.sort(key=lambda cell: cell.boot, reverse=number % 2 == 0)
            self.waiting += [(cell.id, number) for cell in due]
        self.begun_on = {(str(probe.cell), probe.repetition): probe.receiver for probe in stored}
        return [f"Results in {self.folder}{': ' + counted(len(stored), 'probe') + ' kept' if stored else ''}."]

    def next(self, pair: Pair) -> Turn:
        design, receiver = pair.design, pair.design.hosts.receiver
        warnings = self._drop_lost(pair.alive) + self._drop_if_busy(receiver)
        while (lane := self.lanes.get(receiver)) and not self.refusal and (job := lane.job or self._take(receiver)):
            search, lane.job = self._search(job), job
            cores = len(set(pair.sender_cpus)) or max(1, len(design.hosts.facts[design.hosts.sender]["cpus"]) - 1)
            prober = Prober(design, design.cells[job[0]], search, cores)
            if step := self._choose(search, receiver, prober.first_pps):
                request = Request(*job, 1 + max((probe.attempt or 0 for probe in search.probes), default=0))
                requests, lane.running = prober.requests(step, lane.running, request)
                return Turn(requests, warnings=warnings)
            found = search.bounds(ZERO_LOSS)
            self.unanswered += not (found.settled and (found.passed or found.failed))
            lane.job = lane.running = None
        # A pair with nothing left stays, in case another is lost.
        return Turn(done=self._is_over_for(receiver), warnings=warnings)

    def has_news_for(self, receiver: str) -> bool:
        return self._is_over_for(receiver) or any(self._may_take(receiver, job) for job in self.waiting)

    def note(self, trial: Trial) -> list[str]:
        self.lanes[str(trial.receiver)].disturbances.note(trial)
        pair = str(trial.receiver).ljust(max(map(len, self.pairs))) if len(self.pairs) > 1 else ""
        return [probe_line(f"{pair} {self.labels[str(trial.cell)]}", Search(self.settings, [trial]), trial)]

    def close(self) -> Ending:
        lacking = self.unanswered + self._jobs_left
        if self.refusal or not lacking:
            return super().close()
        why = f"{lacking} of the searches found no rate. See each probe's reason in trials.csv."
        return Ending(
            f"\n{suribench.summarize(self.folder)}", f"{why} Mend that, and run the same command again to resume."
        )

    @property
    def _jobs_left(self) -> int:
        return len(self.waiting) + sum(lane.job is not None for lane in self.lanes.values())

    def _is_over_for(self, receiver: str) -> bool:
        return bool(self.refusal) or receiver not in self.lanes or not self._jobs_left

    def _may_take(self, receiver: str, job: Job) -> bool:
        """A search that an earlier run has begun goes back to its pair, if that is here."""
        return self.begun_on.get(job) == receiver or self.begun_on.get(job) not in self.lanes

    def _take(self, receiver: str) -> Job | None:
        if job := next((job for job in self.waiting if self._may_take(receiver, job)), None):
            self.waiting.remove(job)
        return job

    def _search(self, job: Job) -> MeasuredSearch:
        return MeasuredSearch(self.settings, map(read_trial, self.folder.glob(f"trials/{job[0]}-r{job[1]:03}-p*")))

    def _choose(self, search: MeasuredSearch, receiver: str, first_pps: int) -> NextProbe | None:
        """Choose the next probe. A new run gets new attempts and retests a slow sender: the cause may be mended."""
        step = next_probe(search, first_pps)
        was_too_slow = search.ceiling and search.ceiling.run != self.began and search.top < self.settings.min_pps
        if was_too_slow or (step and search.probes and search.probes[-1].receiver != receiver):
            step = NextProbe(CEILING)
        ours = [probe for probe in search.probes if probe.run == self.began and probe.receiver == receiver]
        in_vain = [p for p in ours if step and p.status != "ok" and not p.disturbed and p.probe["pps"] == step.pps]
        return step if len(in_vain) < self.attempts and len(ours) < MOST_PROBES else None

    def _drop_lost(self, alive: list[str]) -> list[str]:
        lost = [pair for pair in self.lanes if pair not in alive and self._jobs_left]
        return [self._drop(pair, "was lost") for pair in lost]

    def _drop_if_busy(self, pair: str) -> list[str]:
        if pair not in self.lanes or not (refusal := self.lanes[pair].disturbances.refusal()):
            return []
        if len(self.lanes) > 1:
            return [self._drop(pair, "stayed too busy to measure")]
        self.refusal = refusal
        return []

    def _drop(self, pair: str, why: str) -> str:
        self.lost[pair] = why
        if job := self.lanes.pop(pair).job:
            self.waiting.insert(0, job)
            for pending in self.folder.glob(f"trials/.{job[0]}-r{job[1]:03}-p*"):
                shutil.rmtree(pending)
        return f"The pair of {pair} {why}. Its searches go to {', '.join(self.lanes)}."
