"""The section on what ran: each setup's checksums, and the kernel's view of the mitigations in each boot."""

from __future__ import annotations

from itertools import product

from ..cells.cell import Cell
from ..cells.checksums import PARTS, checksums, references
from ..experiment import Experiment
from ..text import counted, leaf_text, listed
from .section import Entry, Section, Table

KERNELS = {"the receiver": "", "the guest": "guest_"}
KERNEL_FACTS = ("kernel", "kernel_args", "mitigations")
CHECKSUM_DIGITS = 12
UNAFFECTED = "Not affected"


def software_section(experiment: Experiment) -> Section:
    return Section("software", "What ran", [_checksums(experiment), _boots(experiment)], place="end")


def _checksums(experiment: Experiment) -> Table:
    peers = references(experiment.cells)
    cells_by_row: dict[tuple[tuple[str, Entry], ...], list[Cell]] = {}
    for cell in experiment.cells:
        if any(checksums(cell, part) for part in PARTS):
            cells_by_row.setdefault(tuple(_facts(experiment, cell, peers.get(cell)).items()), []).append(cell)
    rows = [
        {"Cells": Entry(listed([experiment.label(cell) for cell in cells], 2)), **dict(facts)}
        for facts, cells in cells_by_row.items()
    ]
    caption = (
        f"The first {CHECKSUM_DIGITS} digits of each SHA-256, read from the running engine in every valid trial. "
        "The trials of a cell, and cells that differ only in setup, must agree in all four."
    )
    return Table("Build, libraries, rules and configuration", rows, caption, list(rows[0]) if rows else [])


def _facts(experiment: Experiment, cell: Cell, reference: Cell | None) -> dict[str, Entry]:
    __, differing = experiment.mismatches.get(cell, (cell, []))
    if differing:
        agreement = Entry(f"differs in {listed(differing)}", bad=True)
    elif reference is None:
        agreement = Entry("")
    elif unknown := [part for part in PARTS if not (checksums(cell, part) and checksums(reference, part))]:
        agreement = Entry(f"not recorded: {listed(unknown)}")
    else:
        agreement = Entry("reference" if reference is cell else "the same")
    kernels = sorted({str(kernel) for trial in cell.trials if (kernel := trial.ran.get("guest_kernel"))})
    return {
        "Setup": Entry(cell.key(["setup"])[0], " ".join(filter(None, [cell.accelerator, *kernels]))),
        **{
            part.capitalize(): Entry(
                " ".join(checksum[:CHECKSUM_DIGITS] for checksum in sorted(checksums(cell, part))),
                bad=part in differing,
            )
            for part in PARTS
        },
        "Agreement": agreement,
    }


def _boots(experiment: Experiment) -> Table:
    """A column for each boot, a row for each thing that the kernel says."""
    boots: dict[tuple[tuple[str, str], ...], list[Cell]] = {}
    for cell in experiment.cells:
        for trial, (whose, prefix) in product(cell.trials, KERNELS.items()):
            kernel, arguments, mitigations = (trial.ran.get(prefix + key) for key in KERNEL_FACTS)
            if not kernel:
                continue
            facts = {"Of": whose, "Kernel": kernel, "Arguments": arguments, **(mitigations or {})}
            boots.setdefault(tuple((name, leaf_text(value)) for name, value in facts.items()), []).append(cell)
    columns = {f"Boot {position}": dict(facts) for position, facts in enumerate(boots, start=1)}
    for column, cells in zip(columns.values(), boots.values(), strict=True):
        names = [experiment.label(cell) for cell in dict.fromkeys(cells)]
        column["Used for"] = f"{counted(len(cells), 'trial')}: {listed(names, 3)}"
    rows = [
        {"Fact": Entry(fact)}
        | {
            boot: Entry(text := column.get(fact, ""), bad=text.startswith("Vulnerable"))
            for boot, column in columns.items()
        }
        for fact in dict.fromkeys(fact for column in columns.values() for fact in column)
        if any(column.get(fact, UNAFFECTED) != UNAFFECTED for column in columns.values())
    ]
    caption = "As each kernel reported them in /sys/devices/system/cpu/vulnerabilities, less those that affect none."
    return Table("Kernels and mitigations", rows, caption, ["Fact", *columns])
