"""The section on thread models: speed-up, CPU and balance against the number of threads."""

from __future__ import annotations

from math import isnan

from ..cells.cell import DECODED_PPS, Cell
from ..cells.effects import TITLES
from ..cells.factors import label, levels, marked, telling
from ..cells.scaling import THREAD_FACTORS, Speedup
from ..cells.threads import balance
from ..experiment import Experiment
from ..text import number
from .plot import LINES_PER_VIEW, Figure, View, error_bars, line_trace, marker_style, paged, panel_layout
from .section import Entry, Section, cell_table, median_entry

# Lines that differ only in these are drawn together.
SIDE_BY_SIDE = ("runmode", "nics", "flows")


def speedup_section(experiment: Experiment) -> Section:
    steps = {cell: step for cell, step in experiment.scaling.items() if cell.knows(DECODED_PPS) or cell.out_of_memory}
    caption = (
        "Speed-up is packets decoded per second of traffic and drain, as a multiple of the cell with the fewest "
        "threads and otherwise equal factors. A capped cell decoded all that it was offered, so its speed-up shows "
        "the offered rate and not its limit: raise the rate. Small figures are 95% intervals of the median."
    )
    table = cell_table(
        experiment,
        "Speed-up over the fewest threads; capped where all that was offered was decoded",
        {cell: _row(cell, step) for cell, step in steps.items()},
        caption,
        on_terminal=("Cell", "Threads", "Speed-up", "Busiest worker"),
    )
    return Section("speedup", "Speed-up against threads", [table], [_figure(experiment, steps)])


def _row(cell: Cell, step: Speedup) -> dict[str, Entry]:
    started = cell.sample("threads_started")
    wrong = started[started != step.threads]
    shared = balance(cell)
    if cell.out_of_memory:
        speedup = Entry("", cell.shortfall_text, bad=True)
    elif isnan(step.speedup):
        speedup = Entry("", "no reference")
    else:
        speedup = Entry(f"{step.speedup:.2f}", "capped" if step.capped else "")
    return {
        "Threads": Entry(str(step.threads), f"{number(wrong[0])} started" if len(wrong) else "", bad=len(wrong) > 0),
        "Started": median_entry(cell, "threads_started"),
        "Decoded/s": median_entry(cell, DECODED_PPS),
        "Speed-up": speedup,
        "Loss %": median_entry(cell, "loss_percent"),
        "CPU %": median_entry(cell, "cpu_percent"),
        "Busiest worker": Entry(f"{shared.shares[0]:.0f}%", f"even: {100 / len(shared.shares):.0f}%")
        if shared
        else Entry(""),
    }


def _figure(experiment: Experiment, steps: dict[Cell, Speedup]) -> Figure:
    drawn = [cell for cell, step in steps.items() if not isnan(step.speedup)]
    others = [name for name in experiment.varying if name not in THREAD_FACTORS]
    references = list(dict.fromkeys(steps[cell].fewest for cell in drawn))
    together = [name for name in others if name in SIDE_BY_SIDE]
    apart = telling(references, [name for name in others if name not in together], together)
    apart += [name for name in ("profile", "generator") if name in others and name not in apart]
    views: dict[str, dict[str, list[Cell]]] = {}
    for reference in references:
        family = [cell for cell in drawn if steps[cell].fewest is reference]
        # Where both counts vary on their own, one line through all would zigzag.
        grid = levels(family, THREAD_FACTORS) > max(levels(family, [name]) for name in THREAD_FACTORS)
        for cell in family:
            line = marked(cell, label(cell, [*together, *(["capture_threads"] if grid else [])]))
            views.setdefault(label(reference, apart), {}).setdefault(line, []).append(cell)
    pages = [page for name, lines in views.items() for page in paged(name, list(lines.items()), LINES_PER_VIEW)]
    caption = "Medians. A hollow marker is a capped cell: it decoded all that it was offered."
    return Figure("scaling", "Speed-up and CPU", caption, [_view(name, lines, steps) for name, lines in pages])


def _view(name: str, lines: list[tuple[str, list[Cell]]], steps: dict[Cell, Speedup]) -> View:
    data = []
    for index, (line, cells) in enumerate(lines):
        style = marker_style(index, hollow=[bool(steps[cell].capped) for cell in cells])
        threads = [steps[cell].threads for cell in cells]
        data.append(line_trace(threads, [steps[cell].speedup for cell in cells], line, 0, True) | style)
        cpu = line_trace(threads, [cell.median("cpu_percent") for cell in cells], line, 1, False)
        data.append(cpu | style | {"error_y": error_bars(cells, "cpu_percent", style["line"]["color"])})
    ticks = sorted({steps[cell].threads for __, cells in lines for cell in cells})
    axis = {"type": "log", "rangemode": "normal", "tickvals": ticks}
    return View(name, data, panel_layout("Packet threads", ["Speed-up", TITLES["cpu_percent"]], **axis))
