"""Choosing, opening and closing a results folder."""

from __future__ import annotations

import json
import os
import shutil
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import ClassVar

from ....analysis.suribench import __version__
from ....analysis.suribench.record import FORMAT, Trial
from ....analysis.suribench.store import read_sweep, write_trial
from ..errors import InputError
from ..matrix.file import Matrix
from . import provenance
from .changes import changes, flow_changes
from .claims import claim_folder
from .design import Design, Experiment
from .hosts import Json

CLAIM = ".claim"


@dataclass
class Choice:
    """What the user has said about the folder."""

    ARGUMENTS: ClassVar[dict[str, Json]] = {
        "results": {"type": "str", "default": ""},
        "root": {"type": "str", "required": True},
        "take_over": {"type": "bool", "default": False},
    }
    named: Path | None
    root: Path
    take_over: bool = False

    @classmethod
    def of(cls, args: Json) -> Choice:
        named, root = (Path(args[name]).expanduser().absolute() for name in ("results", "root"))
        return cls(named if args["results"] else None, root, args["take_over"])


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def check_usable(folder: Path) -> None:
    """Our summary would overwrite the files of whoever else uses the folder."""
    if folder.exists() and not read_sweep(folder):
        if not folder.is_dir() or any(
            (folder / name).exists() for name in ("trials", "trials.csv", "summary.csv", "report.html")
        ):
            raise InputError(f"{folder} holds files that are not a sweep's. Give results= a new folder.")
    elif not os.access(next(path for path in (folder, *folder.parents) if path.exists()), os.W_OK):
        raise InputError(f"Cannot write to {folder}. Give results= another folder.")


def open_results(design: Design, found: Json, choice: Choice, search: Json | None = None) -> tuple[Path, list[str]]:
    """Return the folder, and what the user should know about the choice. `search` has a search's settings."""
    matrix, notes = design.plan.matrix, []
    folder = choice.named or _unfinished(choice.root, matrix, bool(search))
    last = read_sweep(folder, to_resume=True) if folder else None
    old = last if folder and any(folder.glob("trials/[!.]*")) else None
    if old and bool(old.get("search")) != bool(search):
        raise InputError(
            f"{folder} holds a {'sweep' if search else 'search'}, and a search's probes and a sweep's trials do not "
            "mix. Give results= a new folder."
        )
    if folder and old and (changed := changes(old["provenance"], found) + flow_changes(folder, bool(search))):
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

    cells = {experiment.id: _cell_record(experiment) for experiment in design.experiments}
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
            "repetitions": max(experiment.repetitions for experiment in design.experiments),
            "seed": matrix.seed,
            **({"search": search} if search else {}),
            "cells": [*cells.values(), *earlier],
            "provenance": provenance.merged(old["provenance"], found) if old else found,
        },
    )
    (folder / "trials").mkdir(exist_ok=True)
    return folder, notes


def discard_pending(folder: Path) -> None:
    """Delete what there is of the trials that were ordered and never committed."""
    for pending in folder.glob("trials/.*"):
        if pending.is_dir():
            shutil.rmtree(pending)


def store_trial(trial: Trial, folder: Path) -> None:
    """After a power cut, a renamed folder may hold empty files; the record at least must be whole."""
    partial = folder / ".partial"
    partial.mkdir(exist_ok=True)
    write_trial(trial, partial)
    with (partial / "trial.json").open() as record:
        os.fsync(record.fileno())
    (partial / "trial.json").replace(folder / "trial.json")
    partial.rmdir()


def close_results(folder: Path, trials: list[Trial], lost: dict[str, str]) -> None:
    """`lost` says why each pair that left the run did so."""
    sweep = read_sweep(folder, to_resume=True) or {}
    sweep["provenance"]["ran"] = provenance.as_run(trials)
    for pair, why in lost.items():
        sweep["provenance"]["pairs"][pair]["lost"] = why
    _write(folder, {**sweep, "finished": now()})


def release_results(folder: Path) -> None:
    """Once the report is written. Until then, the same command comes back to this folder."""
    (folder / CLAIM).unlink(missing_ok=True)


def _cell_record(cell: Experiment) -> Json:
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


def _unfinished(root: Path, matrix: Matrix, search: bool) -> Path | None:
    runs = [
        (read_sweep(file.parent, to_resume=True) or {}, file.parent)
        for file in root.glob("*/sweep.json")
        if file.parent.name.startswith(matrix.path.stem)
    ]
    wanted = _matrix_record(matrix)
    ours = [
        (sweep, folder)
        for sweep, folder in runs
        if sweep["matrix"]["path"] == wanted["path"] and bool(sweep.get("search")) == search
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
