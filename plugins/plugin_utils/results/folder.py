"""Choosing, opening and closing a results folder."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from ....analysis.suribench import __version__
from ....analysis.suribench.record import FORMAT, Trial
from ....analysis.suribench.store import read_sweep
from ..design.design import Design, FittedCell
from ..design.hosts import Json
from ..errors import InputError
from ..matrix.file import Matrix
from . import provenance
from .changes import changes, flow_changes
from .claims import claim_folder
from .pending import discard_pending

CLAIM = ".claim"


@dataclass(frozen=True)
class Choice:
    """What the user has said about the folder."""

    named: Path | None
    root: Path
    take_over: bool = False


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def check_usable(folder: Path) -> None:
    """Refuse a folder that holds other files, which our summary could overwrite, or that cannot be written."""
    if folder.exists() and not read_sweep(folder):
        if not folder.is_dir() or any(
            (folder / name).exists() for name in ("trials", "trials.csv", "summary.csv", "report.html")
        ):
            raise InputError(f"{folder} holds files that are not a sweep's. Give results= a new folder.")
    elif not os.access(next(path for path in (folder, *folder.parents) if path.exists()), os.W_OK):
        raise InputError(f"Cannot write to {folder}. Give results= another folder.")


def open_results(design: Design, found: Json, choice: Choice, kind: str, about: Json) -> tuple[Path, list[str]]:
    """Return the folder, and what the user should know about the choice. `about` goes into sweep.json."""
    matrix, notes = design.plan.matrix, []
    folder = choice.named or _unfinished(choice.root, matrix, kind)
    last = read_sweep(folder, to_resume=True) if folder else None
    old = last if folder and any(folder.glob("trials/[!.]*")) else None
    if old and _kind(old) != kind:
        raise InputError(
            f"{folder} holds a {_kind(old)}, to which a {kind} cannot be added. Give results= a new folder."
        )
    if folder and old and (changed := changes(old["provenance"], found) + flow_changes(folder, "search" in old)):
        what = f"Since the trials in {folder} ran, this has changed: {'; '.join(changed)}."
        if choice.named:
            raise InputError(
                f"{what} New trials would not be comparable. Give results= a new folder, or undo the change."
            )
        folder, old, notes = None, None, [f"{what} The sweep starts afresh."]
    folder = folder or _new_folder(choice.root, matrix)
    claim_folder(folder / CLAIM, f"the matrix {matrix.path}", choice.take_over)
    if last and not old and changes(last["provenance"], found):
        discard_pending(folder)

    cells = {cell.id: _cell_record(cell) for cell in design.cells.values()}
    stored = {trial.name.partition("-")[0] for trial in folder.glob("trials/[!.]*")}
    earlier = [cell for cell in old["cells"] if cell["id"] in stored - cells.keys()] if old else []
    _write(
        folder,
        {
            "format": FORMAT,
            "suribench": __version__,
            "created": old["created"] if old else now(),
            "finished": None,
            "matrix": _matrix_record(matrix),
            "repetitions": max(cell.repetitions for cell in design.cells.values()),
            "seed": matrix.seed,
            "campaign": kind,
            **about,
            **({"set_aside": old["set_aside"]} if old and "set_aside" in old else {}),
            "cells": [*cells.values(), *earlier],
            "provenance": provenance.merged(old["provenance"], found) if old else found,
        },
    )
    (folder / "trials").mkdir(exist_ok=True)
    return folder, notes


def note_set_aside(folder: Path, reasons: dict[str, str]) -> None:
    """Record in sweep.json which stored trials do not count, and why, by their ids."""
    _write(folder, {**(read_sweep(folder) or {}), "set_aside": reasons})


def close_results(folder: Path, trials: list[Trial], lost: dict[str, str]) -> None:
    """`lost` says why each pair that left the run did so."""
    sweep = read_sweep(folder, to_resume=True) or {}
    sweep["provenance"]["ran"] = provenance.as_run(trials)
    for pair, why in lost.items():
        sweep["provenance"]["pairs"][pair]["lost"] = why
    _write(folder, {**sweep, "finished": now()})


def release_results(folder: Path) -> None:
    """Give the folder up once the report is written. Until then, the same command resumes in it."""
    (folder / CLAIM).unlink(missing_ok=True)


def _kind(sweep: Json) -> str:
    """Earlier releases named no campaign."""
    return sweep.get("campaign") or ("search" if sweep.get("search") else "sweep")


def _cell_record(cell: FittedCell) -> Json:
    record = {"id": cell.id, "factors": cell.factors, "repetitions": cell.repetitions, "overrides": cell.overrides}
    if cell.stopping:
        # `repetitions` is what a finished cell has at least.
        record.update(repetitions=cell.stopping.least, stopping={**asdict(cell.stopping), "most": cell.repetitions})
    return record


def _matrix_record(matrix: Matrix) -> Json:
    return {
        "name": matrix.path.stem,
        "path": str(matrix.path.resolve()),
        "text": matrix.path.read_text(errors="replace"),
    }


def _unfinished(root: Path, matrix: Matrix, kind: str) -> Path | None:
    runs = [
        (read_sweep(file.parent, to_resume=True) or {}, file.parent)
        for file in root.glob("*/sweep.json")
        if file.parent.name.startswith(matrix.path.stem)
    ]
    wanted = _matrix_record(matrix)
    ours = [
        (sweep, folder) for sweep, folder in runs if sweep["matrix"]["path"] == wanted["path"] and _kind(sweep) == kind
    ]
    if not ours:
        return None
    sweep, folder = max(ours, key=lambda run: run[0]["created"])
    is_open = not sweep["finished"] or (folder / CLAIM).exists()
    return folder if is_open and sweep["matrix"] == wanted else None


def _new_folder(root: Path, matrix: Matrix) -> Path:
    name = f"{matrix.path.stem}-{datetime.now():%Y%m%d-%H%M%S}"
    return next(folder for n in range(1, 1000) if not (folder := root / (name if n == 1 else f"{name}-{n}")).exists())


def _write(folder: Path, sweep: Json) -> None:
    partial = folder / ".sweep.json"
    with partial.open("w", encoding="utf-8") as file:
        json.dump(sweep, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(folder / "sweep.json")
