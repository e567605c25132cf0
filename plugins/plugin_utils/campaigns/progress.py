"""How the terminal names cells, and tells a trial's result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ....analysis.suribench.record import Trial
from ..design.design import FittedCell
from ..generators import generator_of
from ..matrix.factors import CONFIG, HOME_NET, Factors


def cell_labels(cells: Sequence[FittedCell]) -> dict[str, str]:
    """Each cell's label by its id, without the factors that the matrix left to the tuning or the host."""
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


def result_text(trial: Trial) -> str:
    if trial.status != "ok":
        return f"{trial.status}: {trial.reason}"
    measures = trial.measures
    others = [name for name in trial.shortfalls if name != "loss"]
    verdict = "loss-free" if trial.loss_free else ", ".join([f"loss {measures['loss_percent']:.3g}%", *others])
    if not generator_of(trial.factors).uses_cable:
        verdict = ", ".join([f"read at {measures['achieved_pps']:,.0f} packets/s", *trial.shortfalls])
    bypassed = f", bypassed {measures['bypassed']:,}" if measures["bypassed"] else ""
    packets = f"decoded {measures['decoded']:,}{bypassed} of {measures['sent']:,}"
    return f"{packets}, CPU {measures['cpu_percent']:.0f}%, {verdict}"
