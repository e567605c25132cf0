"""The lines that a user reads while a sweep runs."""

from __future__ import annotations

from dataclasses import dataclass

from .....analysis.suribench.record import Trial
from .....analysis.suribench.text import counted
from ..progress import result_text


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


def trial_range(least: int, most: int) -> str:
    return f"{least:,} to " * (least < most) + counted(most, "trial")


def duration_range(least: float, most: float) -> str:
    return " to ".join(dict.fromkeys((duration(least), duration(most))))


@dataclass
class Work:
    """Trials of one pair."""

    trials: int = 0
    traffic_s: float = 0

    def add(self, seconds: float, count: int = 1) -> None:
        self.trials += count
        self.traffic_s += seconds * count


@dataclass
class Outlook:
    """What the pairs have left if every cell stops as soon as it may, and if none does."""

    stored: int
    least: list[Work]
    most: list[Work]

    @property
    def trials_left(self) -> tuple[int, int]:
        return sum(work.trials for work in self.least), sum(work.trials for work in self.most)

    def eta(self, overhead_s: float) -> str:
        least, most = (
            max((work.traffic_s + overhead_s * work.trials for work in pairs), default=0)
            for pairs in (self.least, self.most)
        )
        return duration_range(least, most)


def trial_line(trial: Trial, label: str, outlook: Outlook, overhead_s: float) -> str:
    """The traffic's length is known; `overhead_s` is what the rest of a trial has taken so far."""
    least, most = outlook.trials_left
    total = str(outlook.stored + least)
    retry = f" (attempt {trial.attempt})" if trial.attempt != 1 else ""
    name = f"{label} #{trial.repetition}{retry}".lstrip()
    place = f"{outlook.stored:>{len(total)}}/{total}{'+' * (most > least)}"
    return f"[{place}] {name}  {result_text(trial)}  ETA {outlook.eta(overhead_s)}"
