"""The results folder of a sweep: sweep.json and trials/ID/trial.json."""

from __future__ import annotations

from dataclasses import asdict, replace
from math import isclose
from pathlib import Path
from typing import Any

from .ledger import TERMS, close_ledger
from .record import FORMAT, InputError, Trial
from .schema import Probe, ResumableSweep, Sweep

RESTORE = "Restore it from a copy."
RESTORE_TRIAL = "Restore it from a copy, or remove its folder and the sweep will run that trial again."
# Every release has written these fields. Filling in their defaults would turn a failed trial into a valid one.
NEVER_ABSENT = ("status", "measures")
SET_ASIDE = "Set aside: "


def write_trial(trial: Trial, folder: Path | str) -> None:
    import orjson

    (Path(folder) / "trial.json").write_bytes(orjson.dumps({"format": FORMAT, **asdict(trial)}) + b"\n")


def read_trial(folder: Path | str) -> Trial:
    """Fields that a later release has added are passed over."""
    import msgspec

    path = Path(folder) / "trial.json"
    data = read_versioned(path, RESTORE_TRIAL)
    try:
        if absent := [name for name in NEVER_ABSENT if name not in data]:
            raise ValueError(f"it has no {absent[0]}")
        trial = msgspec.convert(data, Trial)
        _check(trial)
        if "cause" not in data:
            _upgrade(trial)
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(f"{path} was edited or damaged: {error}. {RESTORE_TRIAL}") from error
    return trial


def read_trials(results_dir: Path | str) -> list[Trial]:
    """Every stored attempt as it counts, by id. Folders whose name starts with a dot are still being written."""
    records = sorted(Path(results_dir).glob("trials/[!.]*/trial.json"))
    trials = {record.parent: read_trial(record.parent) for record in records}
    _check_together(trials)
    set_aside = (read_sweep(results_dir) or {}).get("set_aside")
    return [trial if set_aside is None else _as_it_counts(trial, set_aside.get(trial.id)) for trial in trials.values()]


def read_sweep(results_dir: Path | str, to_resume: bool = False) -> dict[str, Any] | None:
    """The content of sweep.json, or None where the folder has none."""
    import msgspec

    path = Path(results_dir) / "sweep.json"
    if not path.is_file():
        return None
    data = read_versioned(path, RESTORE)
    try:
        for schema in (Sweep, ResumableSweep) if to_resume else (Sweep,):
            msgspec.convert(data, schema)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} was edited or damaged: {error}. {RESTORE}") from error
    return data


def read_versioned(path: Path, remedy: str = "Restore it from a copy, or remove it.") -> dict[str, Any]:
    import orjson

    try:
        data = orjson.loads(path.read_text(encoding="utf-8-sig", errors="replace"))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path} is not JSON in UTF-8 ({error}). {remedy}") from error
    # pylint: disable-next=unidiomatic-typecheck
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise InputError(f"{path} has no format number, so it is not as suribench wrote it. {remedy}")
    if data["format"] > FORMAT:
        raise InputError(
            f"{path} has format {data['format']}, and this suribench reads up to {FORMAT}. Upgrade suribench."
        )
    return data


def _as_it_counts(trial: Trial, why_not: str | None) -> Trial:
    """Apply sweep.json's list of trials that are set aside, since a stored trial itself never changes."""
    if why_not is None:
        return replace(trial, status="ok", reason="", cause=None) if trial.cause == "set_aside" else trial
    if trial.status == "failed":
        return replace(trial, out_of_memory=False, reason=f"{trial.reason} {why_not}")
    return replace(trial, status="invalid", reason=SET_ASIDE + why_not, cause="set_aside")


def _upgrade(trial: Trial) -> None:
    """Earlier releases gave the cause only in words, and wrote the NIC's actual ring over the factor."""
    if trial.reason.startswith(SET_ASIDE):
        trial.cause = "set_aside"
    elif trial.reason.startswith("The sender missed the rate"):
        trial.cause = "sender_rate"
    if "nic_ring" in trial.factors:
        trial.in_force["nic_ring"] = trial.factors.pop("nic_ring")


def _check_together(trials: dict[Path, Trial]) -> None:
    first_with_id: dict[str, Path] = {}
    first_of_cell: dict[str, Path] = {}
    for folder, trial in trials.items():
        if (first := first_with_id.setdefault(trial.id, folder)) != folder:
            raise InputError(f"{first} and {folder} hold the same trial, which must count once. Remove the copy.")
        if trial.cell and not trial.probe:
            first = first_of_cell.setdefault(trial.cell, folder)
            for name, value in trials[first].factors.items():
                if trial.factors.get(name, value) != value:
                    raise InputError(
                        f"The trial.json in {first} or in {folder} was edited: they are of one cell, but differ in "
                        f"{name}. {RESTORE_TRIAL}"
                    )


def _check(trial: Trial) -> None:
    """Raise ValueError where values of the right types contradict each other."""
    import msgspec

    if trial.probe:
        msgspec.convert(trial.probe, Probe)
    msgspec.convert(trial.ran.get("accelerator"), str | None)
    for name, series in trial.series.items():
        if len(series.seconds) != len(series.values):
            raise ValueError(f"the series {name} does not have one value for each time")
    if trial.status != "ok":
        return
    closed = dict(trial.measures)
    close_ledger(closed)
    if trial.measures.get("loss_percent") is not None and closed["loss_percent"] is None:
        raise ValueError("it has a loss_percent, but no count of sent or decoded")
    for name in ("unaccounted", "loss_percent"):
        stored, due = trial.measures.get(name), closed[name]
        if stored is not None and due is not None and not isclose(stored, due, abs_tol=1e-6):
            raise ValueError(f"its {name} does not follow from {', '.join(TERMS)}")
