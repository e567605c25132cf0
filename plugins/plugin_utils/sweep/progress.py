"""The lines that a user reads while a sweep runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ....analysis.suribench.record import Trial
from ..matrix.factors import CONFIG, HOME_NET, Factors


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


def labels(cells: Iterable[Factors]) -> list[str]:
    """Name each cell by the factors that vary."""
    cells = list(cells)
    names = dict.fromkeys(name for cell in cells for name in cell)
    varying = [name for name in names if len({cell.get(name) for cell in cells}) > 1]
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


def trial_line(trial: Trial, place: Mapping[str, Any], elapsed_s: float) -> str:
    """`place` has the trial's `label`, `number` and `total`, and what this run has behind it and ahead."""
    # The traffic's length is known; the rest of a trial is taken to last as long as it has so far.
    overhead_s = max(0, elapsed_s - place["done_traffic_s"]) / place["done_trials"]
    eta = duration(place["left_traffic_s"] + overhead_s * place["left_trials"])
    total = str(place["total"])
    retry = f" (attempt {trial.attempt})" if trial.attempt != 1 else ""
    name = f"{place['label']} #{trial.repetition}{retry}".lstrip()
    return f"[{place['number']:>{len(total)}}/{total}] {name}  {_outcome(trial)}  ETA {eta}"


def _outcome(trial: Trial) -> str:
    if trial.status != "ok":
        return f"{trial.status}: {trial.reason}"
    measures = trial.measures
    others = [name for name in trial.shortfalls if name != "loss"]
    verdict = "loss-free" if trial.loss_free else ", ".join([f"loss {measures['loss_percent']:.3g}%", *others])
    bypassed = f", bypassed {measures['bypassed']:,}" if measures["bypassed"] else ""
    packets = f"decoded {measures['decoded']:,}{bypassed} of {measures['sent']:,}"
    return f"{packets}, CPU {measures['cpu_percent']:.0f}%, {verdict}"
