"""One run of search.yml: its searches in order, and what it remembers from probe to probe."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

from .....analysis import suribench
from .....analysis.suribench.record import Trial
from .....analysis.suribench.search import CEILING, ZERO_LOSS, Search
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


class RateSearch(Campaign):
    name, one_pair = "search", True

    @classmethod
    def read(cls, path: Path) -> Matrix:
        return read_search(path)

    @classmethod
    def size(cls, plan: Plan, pairs: int) -> str:
        return size_in_words(plan.matrix)

    def about(self, design: Design) -> Json:
        return {"search": asdict(read_settings(design.plan.matrix))}

    def begin(self, design: Design, stored: list[Trial]) -> list[str]:
        self.settings = read_settings(design.plan.matrix)
        self.disturbances = Disturbances(self.attempts, self.busy_timeout_s)
        self.running: WarmEngine | None = None
        self.unanswered = 0
        # Repetitions are the outer loop, as in a sweep, and cells that need one boot stay together.
        self.searches: list[tuple[str, int]] = []
        for number in range(1, 1 + max(cell.repetitions for cell in design.cells.values())):
            due = [cell for cell in design.cells.values() if cell.repetitions >= number]
            due.sort(key=lambda cell: digest(design.plan.matrix.seed, number, cell.id))
            due.sort(key=lambda cell: cell.boot, reverse=number % 2 == 0)
            self.searches += [(cell.id, number) for cell in due]
        return [f"Results in {self.folder}{': ' + counted(len(stored), 'probe') + ' kept' if stored else ''}."]

    def next(self, pair: Pair) -> Turn:
        design, hosts = pair.design, pair.design.hosts
        while self.searches and not self.refusal:
            cell, repetition = self.searches[0]
            search = Search(self.settings, map(read_trial, self.folder.glob(f"trials/{cell}-r{repetition:03}-p*")))
            if step := self._choose(search):
                cores = len(set(pair.sender_cpus)) or max(1, len(hosts.facts[hosts.sender]["cpus"]) - 1)
                request = Request(cell, repetition, 1 + max((probe.attempt or 0 for probe in search.probes), default=0))
                prober = Prober(design, design.cells[cell], search, cores)
                requests, self.running = prober.requests(step, self.running, request)
                return Turn(requests)
            found = search.bounds(ZERO_LOSS)
            self.unanswered += not (found.settled and (found.passed or found.failed))
            self.searches, self.running = self.searches[1:], None
        return Turn(done=True)

    def note(self, trial: Trial) -> list[str]:
        self.disturbances.note(trial)
        self.refusal = self.disturbances.refusal()
        return [probe_line(self.labels[str(trial.cell)], Search(self.settings, [trial]), trial)]

    def close(self) -> Ending:
        if self.refusal or not (self.unanswered or self.searches):
            return super().close()
        lacking = self.unanswered + len(self.searches)
        why = f"{lacking} of the searches found no rate. See each probe's reason in trials.csv."
        return Ending(
            f"\n{suribench.summarize(self.folder)}", f"{why} Mend that, and run the same command again to resume."
        )

    def _choose(self, search: Search) -> NextProbe | None:
        """Choose the next probe. A new run gets new attempts and retests a slow sender: the cause may be mended."""
        was_too_slow = search.ceiling and search.ceiling.run != self.began and search.top[0] < self.settings.min_pps
        if not (step := NextProbe(CEILING) if was_too_slow else next_probe(search)):
            return None
        ours = [probe for probe in search.probes if probe.run == self.began]
        in_vain = [p for p in ours if p.status != "ok" and not p.disturbed and p.probe["pps"] == step.pps]
        return step if len(in_vain) < self.attempts and len(ours) < MOST_PROBES else None
