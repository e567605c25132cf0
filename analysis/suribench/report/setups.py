"""The section on setups: overhead over bare metal, the runtime's share, and guest against host memory."""

from __future__ import annotations

from math import isnan

from ..cells.cell import BACKLOG, Cell
from ..cells.overhead import Excess, Overhead, limits_lacking, same_packets, same_work
from ..experiment import Experiment
from ..text import listed, number
from .plot import TIME_AXIS, Figure, View, curve_trace, panel_layout
from .section import Entry, Section, Table, cell_table, median_entry

CPU, CPU_PER_PACKET, MEMORY = "CPU (% of a core)", "CPU per packet (us)", "Memory (MiB)"
SOURCES = {"host": "the whole receiver", "setup": "the engine and its runtime"}
MEMORY_VIEWS = {
    "guest_memory_mib": "Guest, as it sees itself",
    "runtime_memory_mib": "QEMU and libvirt",
    "host_memory_mib": "Whole receiver",
}


def setup_section(experiment: Experiment) -> Section:
    guests = [cell for cell in experiment.cells if cell.knows("guest_memory_mib")]
    tables = [_overheads(experiment), _runtimes(experiment), _guests(experiment, guests)]
    return Section("setups", "Cost of each setup", tables, [_guest_figure(experiment)])


def _overheads(experiment: Experiment) -> Table:
    found = list(experiment.overheads.values())
    sources = {_source(measure) for each in found for measure in (each.cpu_measure, each.memory_measure) if measure}
    # Logs made without suribench hold neither CPU nor memory.
    rows = {each.cell: _overhead_row(each, len(sources) > 1) for each in found if sources}
    caption = (
        "How much more than the bare cell with the same other factors, also as a percentage of that cell; small "
        "figures are 95% intervals. The whole receiver is `host_cpu_percent` and `host_memory_mib`. Where those are "
        "unknown, the engine and its runtime are `setup_cpu_percent` and `setup_memory_mib`, which miss the kernel's "
        "work outside these processes. Cells that differ in packets decoded or in backlog are compared only per packet."
    )
    title = f"Overhead over bare metal, measured on {' or '.join(sorted(sources))}"
    shown = ("Cell", CPU, MEMORY, "Remarks")
    return cell_table(experiment, title, rows, caption, text_columns=("Cell", "Remarks"), on_terminal=shown)


def _source(measure: str) -> str:
    return SOURCES[measure.partition("_")[0]]


def _overhead_row(overhead: Overhead, say_source: bool) -> dict[str, Entry]:
    cell, bare, remarks = overhead.cell, overhead.bare, []
    if cell.out_of_memory:
        remarks.append(cell.shortfall_text)
    elif bare is None:
        remarks.append("no bare cell has the same factors")
    elif bare.out_of_memory or not bare.trials:
        remarks.append(f"bare: {bare.shortfall_text if bare.out_of_memory else 'no valid trial'}")
    else:
        if not same_work(cell, bare):
            remarks.append(_unequal_work(overhead, bare))
        if lacking := limits_lacking(cell, bare):
            remarks.append(f"bare leaves {listed(lacking)} unset")
        if say_source:
            remarks += filter(None, (overhead.cpu_measure, overhead.memory_measure))
    return {
        CPU: _shift_entry(overhead.cpu),
        CPU_PER_PACKET: _shift_entry(overhead.cpu_per_packet),
        MEMORY: _shift_entry(overhead.memory),
        "Remarks": Entry("; ".join(remarks), bad=bool(cell.out_of_memory)),
    }


def _unequal_work(overhead: Overhead, bare: Cell) -> str:
    cell, decoded = overhead.cell, bare.median("decoded")
    if cell.offline or not decoded:
        text = "offline"
    elif same_packets(cell, bare):
        text = f"a backlog of {number(cell.median(BACKLOG))} s against bare's {number(bare.median(BACKLOG))}"
    else:
        text = f"decoded {cell.median('decoded') / decoded:.0%} of bare's"
    percent = overhead.cpu_per_packet.percent
    return text if isnan(percent) else f"{text}, {percent:+,.0f}% CPU per packet"


def _shift_entry(shift: Excess) -> Entry:
    if isnan(shift.amount):
        return Entry("")
    percent = "" if isnan(shift.percent) else f", {round(shift.percent):+,d}%"
    interval = f"{_signed(shift.low)} to {_signed(shift.high)}" if shift.low < shift.high else ""
    return Entry(_signed(shift.amount) + percent, interval)


def _signed(amount: float) -> str:
    amount = round(amount, 6) or 0
    return f"{'+' if amount > 0 else ''}{number(amount)}"


def _runtimes(experiment: Experiment) -> Table:
    rows = {
        cell: {
            "Runtime CPU %": median_entry(cell, "runtime_cpu_percent"),
            "Setup CPU %": median_entry(cell, "setup_cpu_percent"),
            "Share of CPU": _share(cell, "cpu_percent"),
            "Runtime MiB": median_entry(cell, "runtime_memory_mib"),
            "Setup MiB": median_entry(cell, "setup_memory_mib"),
            "Share of memory": _share(cell, "memory_mib"),
        }
        for cell in experiment.cells
        if cell.median("runtime_cpu_percent", 0) or cell.median("runtime_memory_mib", 0)
    }
    caption = (
        "The runtime is dockerd and containerd, or libvirt and QEMU; the setup is the runtime and the engine, each "
        "counted once. QEMU's figures hold the whole guest, Suricata included, so a VM's share is all of it."
    )
    return cell_table(experiment, "The runtime's share", rows, caption)


def _share(cell: Cell, measure: str) -> Entry:
    runtime, setup = cell.median(f"runtime_{measure}"), cell.median(f"setup_{measure}", 0)
    return Entry(f"{number(round(100 * runtime / setup, 1))}%" if setup and not isnan(runtime) else "")


def _guests(experiment: Experiment, guests: list[Cell]) -> Table:
    columns = {"memory_mib": "Engine"} | MEMORY_VIEWS
    rows = {
        cell: {"Limit": Entry(cell.key(["memory"])[0])}
        | {title: median_entry(cell, measure) for measure, title in columns.items()}
        for cell in guests
    }
    caption = "Peaks. QEMU may keep a page that the guest has freed."
    return cell_table(experiment, "Guest against host memory (MiB)", rows, caption)


def _guest_figure(experiment: Experiment) -> Figure:
    views = [
        View(
            experiment.label(cell),
            [
                curve_trace(curves[name], title, style)
                for style, (name, title) in enumerate(MEMORY_VIEWS.items())
                if name in curves
            ],
            panel_layout(TIME_AXIS, [MEMORY]),
        )
        for cell, curves in experiment.curves.items()
        if "guest_memory_mib" in curves
    ]
    caption = f"{f'{views[0].name}. ' if len(views) == 1 else ''}The median of the trials still running."
    return Figure("guest-memory", "Guest and host memory over time", caption, views)
