"""Find the trials below a folder, whether or not suribench ran them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from .logs import add_detections, read_console, trial_from_logs
from .logs.files import plain_name
from .logs.trial import COUNTER_LOGS
from .record import FactorValue, InputError, Trial
from .store import read_trial

BUILD_INFO = "build-info.txt"
# The factor that holds the names of folders that are not written as key=value.
FOLDER = "folder"
# Names that plainly number a repetition, such as run3, or give its date and time.
REPETITION = re.compile(
    r"(r|run|rep|repeat|repetition|trial|sample|try|attempt|iter|iteration|round)[ _.#-]?\d+"
    r"|(run[_-]?)?20\d\d-?\d\d-?\d\d[T_ -]?\d\d[\d:.hms_Z-]+",
    re.IGNORECASE,
)


def find_trials(root: Path) -> list[Trial]:
    trials = list(_walk(root, (), None, frozenset()))
    _name_by_folder([trial for trial in trials if not trial.cell])
    return trials


def _name_by_folder(trials: list[Trial]) -> None:
    """Trials with the same factors are repetitions only if the rest of their paths says no more than that."""
    paths = {trial.id: tuple(trial.id.split("/")) for trial in trials}
    numbers: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for path in paths.values():
        for depth, name in enumerate(path):
            if re.fullmatch(r"[0-9]{1,9}", name):
                numbers[path[:depth]].add(int(name))
    # 1, 2 and 3 count repetitions. 1, 2 and 4 are more likely threads.
    counting = {parent for parent, found in numbers.items() if min(found) <= 1 and max(found) - min(found) < len(found)}

    def says_more(path: tuple[str, ...], depth: int) -> bool:
        name = path[depth]
        is_count = name.isdecimal() and path[:depth] in counting and not any("repetition=" in part for part in path)
        return not (name.partition("=")[1] and name.partition("=")[0].strip()) and not (
            is_count or REPETITION.fullmatch(name)
        )

    names = {
        id: "/".join(name for depth, name in enumerate(path) if says_more(path, depth)) for id, path in paths.items()
    }
    cells = {(frozenset(trial.factors.items()), names[trial.id]) for trial in trials}
    if len(cells) > len({factors for factors, __ in cells}):
        key = FOLDER if not any(FOLDER in trial.factors for trial in trials) else f"{FOLDER}_name"
        for trial in trials:
            trial.factors[key] = names[trial.id] or "."


def _walk(folder: Path, names: tuple[str, ...], profiling: bool | None, above: frozenset[int]) -> Iterator[Trial]:
    # Links are followed, since they are the easy way to name existing folders; `above` stops a loop of them.
    status = folder.stat()
    identity = hash((status.st_dev, status.st_ino))
    if identity in above:
        return
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    files = {plain_name(entry.name) for entry in entries}
    if "sweep.json" in files:
        raise InputError(f"{folder} is a sweep of its own, and sweeps are not mixed. Name that folder instead.")
    if (folder / BUILD_INFO).is_file():
        profiling = read_console(folder / BUILD_INFO).profiling
    if "trial.json" in files:
        yield read_trial(folder)
        return
    if files.intersection(COUNTER_LOGS):
        yield _foreign_trial(folder, names, profiling)
    for entry in entries:
        if entry.is_dir() and not entry.name.startswith("."):
            name = os.fsencode(entry.name).decode(errors="backslashreplace")
            yield from _walk(Path(entry), (*names, name), profiling, above | {identity})


def _foreign_trial(folder: Path, names: tuple[str, ...], profiling: bool | None) -> Trial:
    pairs = (name.partition("=") for name in names)
    named = {key.strip(): value.strip() for key, equals, value in pairs if equals and key.strip()}
    repetition = named.pop("repetition", "")
    trial = trial_from_logs(folder, "/".join(names) or ".", {key: _typed(value) for key, value in named.items()})
    trial.repetition = int(repetition) if repetition.isdecimal() else None
    if trial.status == "ok" and not trial.notes:
        add_detections(trial, [*folder.glob("eve*.json*"), *folder.glob("fast.log*")])
    if trial.engine.profiling is None:
        trial.engine.profiling = profiling
    # Logs can show that a trial was not loss-free. They cannot show that it was: a backlog leaves no trace in them.
    if trial.measures.get("dropped") or trial.measures.get("loss_percent"):
        trial.shortfalls.append("loss")
    if trial.measures.get("memcap_hits"):
        trial.shortfalls.append("memcap")
    if trial.shortfalls:
        trial.loss_free = False
    return trial


def _typed(text: str) -> FactorValue:
    """A number only where it prints as it was typed: version 4.10 is not 4.1."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text):
        return int(text)
    if re.fullmatch(r"(0|[1-9][0-9]{0,5})\.[0-9]{0,3}[1-9]", text):
        return float(text)
    return text
