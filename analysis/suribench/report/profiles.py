"""The sections on CPU profiles and on system calls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..cells.cell import Cell
from ..cells.profiles import STATES, Calls, CpuProfile, Frame, site_text
from ..experiment import Experiment
from ..text import natural_order, number
from .flame import flame_view
from .plot import Figure, View, literal, row_layout
from .section import Entry, Section, Table, cell_table, median_entry

# These caps keep the report small. The CSV files hold everything.
CELLS_PER_TABLE, MOST_TABLES, MOST_ROWS = 6, 4, 20
MOST_VIEWS, MOST_BOXES, BOXES_PER_VIEW = 60, 12000, 600
LOCKS_PER_CELL = 3
WAITS = {"mutex_wait_percent": "Mutex %", "condition_wait_percent": "Condition %", "poll_wait_percent": "Poll %"}
CLOCKS = {"cycles": "hardware cycles", "software": "software clock"}
STATE_COLOURS = ("#0072B2", "#E69F00", "#D55E00", "#c9e6f7", "#bfe5d8", "#e6e9ed", "#7b8794")


def cpu_profile_section(experiment: Experiment) -> Section:
    profiles = experiment.profiles.cpu
    overview = cell_table(
        experiment,
        "What the engine ran, and what it waited for",
        {cell: _overview(cell, profile) for cell, profile in profiles.items()},
        "Mutex, condition and poll are shares of the packet threads' time, spent asleep. A thread waits for a mutex "
        "because another holds it. It waits on a condition or in poll because it has no packet, or no room for one.",
        text_columns=("Cell", "Busiest named function", "Sampled on"),
        on_terminal=["Cell", "Samples", "Busiest named function", *WAITS.values()],
    )
    own = {cell: profile.own_shares() for cell, profile in profiles.items()}
    functions = _side_by_side(
        experiment,
        "Top functions (% of samples)",
        {cell: {frame: (share, _percent(share)) for frame, share in shares.items()} for cell, shares in own.items()},
        "Each function's own work, without what it called. A stripped file names only the functions that it exports; "
        "the rest are grouped by library. All are in `profile_functions.csv`.",
        "Function",
    )
    libraries = _side_by_side(
        experiment,
        "Libraries (% of samples)",
        {
            cell: {library: (share, _percent(share)) for library, share in profile.library_shares().items()}
            for cell, profile in profiles.items()
        },
        "Named and unnamed functions together.",
        "Library",
    )
    tables = [overview, *functions, *libraries, _locks(experiment, profiles)]
    return Section("cpu-profiles", "CPU profiles", tables, _figures(experiment, profiles))


def syscall_section(experiment: Experiment) -> Section:
    profiles = experiment.profiles.syscalls
    overview = cell_table(
        experiment,
        "System calls during the traffic",
        {cell: _call_overview(cell, calls) for cell, calls in profiles.items()},
        "From the first packet until the engine had nothing left to do. Calls are those of all threads. Calls per "
        "1,000 decoded packets are those of the packet threads only, since the others call as time passes.",
        text_columns=("Cell", "Commonest"),
        on_terminal=["Cell", "Calls", "Per 1,000 packets", "Commonest"],
    )
    counts = _side_by_side(
        experiment,
        "Counts per call",
        {
            cell: {
                name: (call.calls, Entry(number(call.calls), number(call.per_1000_packets)))
                for name, call in calls.items()
            }
            for cell, calls in profiles.items()
        },
        "Medians of the trials. Small figures are the packet threads' calls per 1,000 packets. "
        "All are in `profile_syscalls.csv`.",
        "Call",
        missing=Entry("0"),
    )
    return Section("syscalls", "System calls", [overview, *counts])


def _percent(share: float) -> Entry:
    return Entry(f"{100 * share:.1f}" if share >= 0.001 else "<0.1")


def _overview(cell: Cell, profile: CpuProfile) -> dict[str, Entry]:
    named = (Entry(str(frame), f"{share:.1%}") for frame, share in profile.own_shares().items() if frame.function)
    return {
        "Sampled on": Entry(", ".join(CLOCKS.get(clock, clock) for clock in sorted(profile.clocks))),
        "Samples": Entry(number(profile.samples)),
        "Busiest named function": next(named, Entry("")),
        **{title: median_entry(cell, measure) for measure, title in WAITS.items()},
    }


def _call_overview(cell: Cell, calls: Mapping[str, Calls]) -> dict[str, Entry]:
    return {
        "Calls": median_entry(cell, "syscalls"),
        "Per 1,000 packets": median_entry(cell, "syscalls_per_1000_packets"),
        "Commonest": Entry(", ".join(f"{name} {number(call.calls)}" for name, call in list(calls.items())[:2])),
    }


def _side_by_side(
    experiment: Experiment,
    title: str,
    columns: Mapping[Cell, Mapping[Any, tuple[float, Entry]]],
    caption: str,
    heading: str,
    missing: Entry = Entry(""),  # noqa: B008 (immutable)
) -> list[Table]:
    """A column for each cell, of (weight, entry) by row. The rows that weigh most in any cell are shown."""
    cells = list(columns)
    shown = cells[: CELLS_PER_TABLE * MOST_TABLES]
    common, names = experiment.short_labels(cells)
    if shown != cells:
        caption += f" Only the first {len(shown)} of {len(cells)} cells are shown."
    tables = []
    for first in range(0, len(shown), CELLS_PER_TABLE):
        page = shown[first : first + CELLS_PER_TABLE]
        weighed = sorted((item for cell in page for item in columns[cell].items()), key=lambda item: -item[1][0])
        rows = [
            {
                heading: Entry(str(key)),
                **({"Library": Entry(key.library)} if isinstance(key, Frame) else {}),
                **{names[cell]: columns[cell].get(key, (0, missing))[1] for cell in page},
            }
            for key in list(dict(weighed))[:MOST_ROWS]
        ]
        tables.append(Table(title, rows, caption, text_columns=(heading, "Library"), common=common))
    return tables


def _locks(experiment: Experiment, profiles: Mapping[Cell, CpuProfile]) -> Table:
    common, names = experiment.short_labels(list(profiles))
    rows = [
        {
            "Cell": Entry(names[cell]),
            "Asked for by": Entry(site_text(site)),
            "Waits": Entry(number(profile.lock_waits[site])),
            "Milliseconds": Entry(number(1000 * seconds)),
        }
        for cell, profile in profiles.items()
        for site, seconds in sorted(profile.lock_seconds.items(), key=lambda item: -item[1])[:LOCKS_PER_CELL]
    ]
    caption = (
        "The longest waits for a mutex in each cell, summed over all threads, in a mean trial. A wait lasts until the "
        "thread runs again, so it grows where threads outnumber CPUs. All are in `profile_locks.csv`."
    )
    return Table("Contended mutexes", rows, caption, text_columns=("Cell", "Asked for by"), common=common)


def _figures(experiment: Experiment, profiles: Mapping[Cell, CpuProfile]) -> list[Figure]:
    shown = {experiment.label(cell): profile for cell, profile in list(profiles.items())[:MOST_VIEWS]}
    cut = f" Only the first {len(shown)} of {len(profiles)} cells are shown." if len(profiles) > MOST_VIEWS else ""
    return [
        Figure(
            "thread-time",
            "Time per thread",
            f"What each thread did during the traffic, timed at every context switch.{cut}",
            [_thread_view(name, profile) for name, profile in shown.items()],
        ),
        Figure(
            "flame",
            "Flame graph",
            "A box is a function, as wide as its share of the CPU samples, and stands on its caller. Blue is Suricata, "
            "green a library, yellow the kernel, and grey has no name. Click a box to zoom. The narrowest are left "
            f"out.{cut}",
            [
                flame_view(name, profile, min(BOXES_PER_VIEW, MOST_BOXES // len(shown)))
                for name, profile in shown.items()
            ],
        ),
    ]


def _thread_view(name: str, profile: CpuProfile) -> View:
    threads = sorted(profile.threads, key=lambda thread: (not thread.startswith(("RX", "W#")), natural_order(thread)))
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": literal(title),
            "x": [round(profile.threads[thread].get(state, 0), 4) for thread in threads],
            "y": list(range(len(threads))),
            "marker": {"color": colour},
            "hovertemplate": "%{x} s",
        }
        for (state, title), colour in zip(STATES.items(), STATE_COLOURS, strict=True)
    ]
    return View(name, bars, row_layout(threads, ["Seconds in a mean trial"]) | {"barmode": "stack"})
