"""One run of search.yml: its searches in order, and what it remembers from probe to probe."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ....analysis.suribench.search import CEILING, ZERO_LOSS, Search, Settings
from ....analysis.suribench.store import read_trial
from ..sweep.boot import Boot, standing_boot
from ..sweep.busy import Disturbances
from ..sweep.design import Design, Experiment, digest
from ..sweep.hosts import Json
from ..sweep.pending import pending_folder
from ..sweep.progress import cell_labels
from .matrix import CHOSEN
from .orders import Orders, WarmEngine
from .progress import probe_line
from .steps import Step, next_step

# Far more than any search needs whose probes agree with each other.
MOST_PROBES = 60


def without_rate(design: Design) -> None:
    """Take the nominal rate and length out of the cells, now that they have been checked."""
    for experiment in design.experiments:
        experiment.factors = experiment.factors | dict.fromkeys(CHOSEN)


@dataclass
class Run:
    settings: Settings
    folder: Path
    began: str
    attempts: int
    sender_cores: int
    disturbances: Disturbances
    warm: WarmEngine | None = None
    booted: Boot | None = None
    # The probe that was ordered last, and has yet to be shown.
    ordered: str | None = None
    unanswered: int = 0
    # Why no more probes run, if the machine stayed busy.
    refusal: str | None = None

    def searches(self, design: Design) -> list[tuple[Experiment, int]]:
        """Repetitions are the outer loop, as in a sweep, and cells that need one boot stay together."""
        order: list[tuple[Experiment, int]] = []
        for number in range(1, 1 + max(experiment.repetitions for experiment in design.experiments)):
            due = [experiment for experiment in design.experiments if experiment.repetitions >= number]
            due.sort(key=lambda experiment: digest(design.plan.matrix.seed, number, experiment.id))
            due.sort(key=lambda experiment: experiment.boot, reverse=number % 2 == 0)
            order += [(experiment, number) for experiment in due]
        return order

    def stored(self, cell: str, repetition: int) -> Search:
        return Search(self.settings, map(read_trial, self.folder.glob(f"trials/{cell}-r{repetition:03}-p*")))

    def advance(self, design: Design, cell: str, repetition: int) -> Json:
        """Return the last probe's line as `say`, and the next one's order as `trial` unless the search is over."""
        search, experiment = self.stored(cell, repetition), next(e for e in design.experiments if e.id == cell)
        result: Json = {"engine_is_running": self.warm is not None}
        if not self.ordered:
            self.warm = None
        else:
            last = search.probes[-1]
            self.disturbances.note(last)
            self.refusal = self.disturbances.refusal()
            result |= {
                "say": probe_line(cell_labels(design.experiments)[cell], search, last),
                "warn": last.status != "ok",
            }
        self.ordered = None
        if self.refusal:
            return result
        step = next_step(search)
        if search.ceiling and search.ceiling.run != self.began and search.top[0] < self.settings.min_pps:
            # The sender may have been mended since.
            step = Step(CEILING)
        if step is None or self._is_hopeless(search, step.pps):
            found = search.bounds(ZERO_LOSS)
            self.unanswered += not (found.settled and (found.passed or found.failed))
            return result

        orders = Orders(design, experiment, search, self.sender_cores)
        order, self.warm = orders.order(step, self.warm)
        attempt = 1 + max((probe.attempt or 0 for probe in search.probes), default=0)
        self.ordered, hosts = f"{cell}-r{repetition:03}-p{attempt:02}", design.hosts
        reboots = any(other.boot != standing_boot(hosts) for other in design.experiments)
        trial = {
            **order,
            "id": self.ordered,
            "cell": cell,
            "repetition": repetition,
            "attempt": attempt,
            "factors": experiment.factors,
            "receiver": hosts.receiver,
            "sender": hosts.sender,
            "shared_kernel": hosts.shared_kernel,
            "starts_block": reboots and experiment.boot != self.booted,
            "folder": str(pending_folder(self.folder, self.ordered)),
            "run": self.began,
        }
        if step.kind != CEILING:
            self.booted = experiment.boot
        return {**result, "trial": trial, "lifetime": dict.fromkeys(("seconds", "deadline_s"), orders.lifetime_s)}

    def _is_hopeless(self, search: Search, pps: int) -> bool:
        """Each run has its own attempts: the cause may have been mended."""
        ours = [probe for probe in search.probes if probe.run == self.began]
        in_vain = [p for p in ours if p.status != "ok" and not p.disturbed and p.probe["pps"] == pps]
        return len(in_vain) >= self.attempts or len(ours) >= MOST_PROBES
