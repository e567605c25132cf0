"""The lines that a user reads while a sweep runs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ....analysis.suribench.record import Trial
from ....analysis.suribench.text import counted
from ..matrix.factors import CONFIG, HOME_NET, Factors
from .design import Experiment


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


def cell_labels(cells: Sequence[Experiment]) -> dict[str, str]:
    """By each cell's id, and without the factors that the matrix left to the profile or the host."""
    typed = [{name: value for name, value in cell.factors.items() if name not in cell.filled_in} for cell in cells]
    return dict(zip((cell.id for cell in cells), labels(typed), strict=True))


def labels(cells: Iterable[Factors]) -> list[str]:
    """Name each cell by the factors that vary."""
    cells = list(cells)
    names = dict.fromkeys(name for cell in cells for name in cell)
    values = {name: {cell.get(name) for cell in cells} for name in names}
    varying = [name for name in names if len(values[name] - {None}) > 1]

    def told_apart(by: list[str]) -> int:
        return len({tuple(cell.get(name) for name in by) for cell in cells})

    # A factor that some cells merely lack, as another generator's do, is named only where it tells cells apart.
    for name in names:
        if len(values[name]) > 1 and name not in varying and told_apart([*varying, name]) > told_apart(varying):
            varying.append(name)
    texts = [
        " ".join(
            f"{name.removeprefix(CONFIG)}={cell[name]}".replace(HOME_NET, "default")
            for name in varying
            if cell.get(name) is not None
        )
        for cell in cells
    ]
    width = min(60, max(map(len, texts)))
    return [text.ljust(width) for text in texts]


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
    return f"[{place}] {name}  {_outcome(trial)}  ETA {outlook.eta(overhead_s)}"


def _outcome(trial: Trial) -> str:
    if trial.status != "ok":
        return f"{trial.status}: {trial.reason}"
    measures = trial.measures
    others = [name for name in trial.shortfalls if name != "loss"]
    verdict = "loss-free" if trial.loss_free else ", ".join([f"loss {measures['loss_percent']:.3g}%", *others])
    if trial.factors.get("generator") == "offline":
        verdict = ", ".join([f"read at {measures['achieved_pps']:,.0f} packets/s", *trial.shortfalls])
    bypassed = f", bypassed {measures['bypassed']:,}" if measures["bypassed"] else ""
    packets = f"decoded {measures['decoded']:,}{bypassed} of {measures['sent']:,}"
    return f"{packets}, CPU {measures['cpu_percent']:.0f}%, {verdict}"
