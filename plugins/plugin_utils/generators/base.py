"""What a generator of traffic must say about itself."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from ....analysis.suribench.record import Cause, Trial
from ...module_utils.order import GeneratorEnds, Traffic
from ..judge.faults import Record
from ..matrix.values import Factors

if TYPE_CHECKING:
    from ..design.hosts import Hosts
    from ..design.plan import Plan

T = TypeVar("T", bound=Traffic)

# For a deadline: far more than a generator that is on time needs.
SLOWNESS, GRACE_S = 1.5, 15
RATE_TOLERANCE = 0.02
OVERLAP_TOLERANCE, OVERLAP_SLACK_S = 0.05, 0.05


@dataclass
class Sent:
    """How the traffic went. With a `fault`, the trial is invalid."""

    fault: str | None = None
    cause: Cause | None = None
    # When it began and ended, on the sender's clock.
    span: tuple[float, float] | None = None
    # The frames of the count `sent` that the receiver transmitted.
    answers: int = 0
    # The share of a file that the engine had read before it could be paused.
    untimed_share: float = 0

    @classmethod
    def off_rate(cls, how: str) -> Sent:
        return cls(f"The sender missed the rate: {how}", "sender_rate")

    @classmethod
    def between(cls, began: float, ended: float, planned_s: float, answers: int = 0) -> Sent:
        """Processes that each kept their rate may still not have run at the same time."""
        if ended - began > planned_s * (1 + OVERLAP_TOLERANCE) + OVERLAP_SLACK_S:
            return cls.off_rate(f"its replays were spread over {ended - began:.2f} s, not {planned_s:.2f} s.")
        return cls(span=(began, ended), answers=answers)


class Generator(Generic[T]):
    name: str
    ends: GeneratorEnds
    # What both hosts need beyond their provisioning, and the services in those that must not start.
    packages: tuple[str, ...] = ()
    idle_services: tuple[str, ...] = ()
    uses_trace = True

    @property
    def uses_cable(self) -> bool:
        return self.ends["sender"] is not None

    def fill(self, cell: Factors) -> Factors:
        """A cell's factors with this generator's defaults, and without values that mean nothing to it."""
        raise NotImplementedError

    def order(self, plan: Plan, factors: Factors, hosts: Hosts) -> T:
        """Raise InputError for traffic that these hosts cannot carry."""
        raise NotImplementedError

    def read(self, trial: Trial, folder: Path, traffic: T, run: Record, transmitted: int) -> Sent:
        """Add what only this generator's logs tell to the trial. `transmitted` counts the receiver's own frames."""
        raise NotImplementedError
