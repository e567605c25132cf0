"""When to stop waiting for a machine that other work, or its hypervisor, keeps disturbing."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from ....analysis.suribench.record import Trial


@dataclass
class Disturbances:
    """One pair's disturbed trials since its last undisturbed one. They use up no attempt of their repetition."""

    attempts: int
    timeout_s: float
    since: float = field(default_factory=time.monotonic)
    count: int = 0
    last_reason: str = ""

    def note(self, trial: Trial) -> None:
        if trial.disturbed:
            self.count, self.last_reason = self.count + 1, trial.reason
        else:
            self.count, self.since = 0, time.monotonic()

    def refusal(self) -> str | None:
        """The message that ends the run, once it is due."""
        if self.count < self.attempts or time.monotonic() - self.since < self.timeout_s:
            return None
        return (
            f"The machine is too busy to measure Suricata: the last {self.count} trials were all disturbed. "
            f"The last one's reason: {self.last_reason} Stop the other work, and run the same command again to resume."
        )
