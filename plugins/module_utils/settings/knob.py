"""Bring settings to wanted values, and back to the values they had. NICs, IRQs and CPUs all go through here."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Dict, Sequence

from ..errors import HostError
from . import system

ORIGINALS = "/var/lib/suribench/originals"

# Names are OPTION or OPTION.PART, as in `mtu` and `pause.rx`.
Settings = Dict[str, Any]


class Knob:
    """Settings that are read and written together."""

    # The settings that the last read found to be read-only.
    fixed: frozenset[str] = frozenset()

    def read(self) -> Settings:
        """Return the present values, without the settings that this host lacks."""
        raise NotImplementedError

    def write(self, changes: Settings) -> None:
        raise NotImplementedError

    def renew(self, wanted: Settings) -> None:
        """Write again whatever the device may have lost although it still reads as wanted."""


@dataclass
class Changes:
    """What one or more subjects were, what they became, and the optional settings that they could not take."""

    before: Settings = field(default_factory=dict)
    after: Settings = field(default_factory=dict)
    not_applied: list[str] = field(default_factory=list)
    not_restored: list[str] = field(default_factory=list)

    def add(self, other: Changes) -> None:
        self.before.update(other.before)
        self.after.update(other.after)
        self.not_applied += other.not_applied
        self.not_restored += other.not_restored

    def as_result(self) -> dict[str, Any]:
        return {
            "changed": self.before != self.after,
            "diff": {"before": self.before, "after": self.after},
            "not_applied": self.not_applied,
            "not_restored": self.not_restored,
        }


class Subject:
    """One NIC, its IRQs or the CPUs: knobs in the order in which they must be turned, and their saved originals."""

    def __init__(self, kind: str, name: str, knobs: Sequence[Knob]) -> None:
        self.name = name
        self.knobs = knobs
        self.actual = self._read()
        self._file = state_file(kind, name)
        self._saved = _load(self._file)
        self._wanted: Settings = {}
        self._held: list[str] = []
        self._optional: set[str] = set()
        self._leftovers: Settings = {}

    def original(self, setting: str) -> Any:
        return self._saved["originals"].get(setting, self.actual.get(setting))

    def want(self, wanted: Settings, optional: Sequence[str] = (), keep: Sequence[str] = ()) -> Subject:
        """Set the goal. Whatever we once changed goes back to its original, unless it is wanted or to be kept.

        A setting that is wanted as None may take any value meanwhile. Its original is saved like the others.
        """
        self._wanted = {setting: value for setting, value in wanted.items() if value is not None}
        self._held = list(wanted)
        self._optional = set(optional)
        self._leftovers = {
            setting: value
            for setting, value in self._saved["originals"].items()
            if setting not in wanted and option_of(setting) not in keep and setting in self.actual
        }
        return self

    def overlook_missing(self) -> None:
        """For check mode, where the queues that an earlier step would have made have no IRQs yet."""
        self._wanted = {setting: value for setting, value in self._wanted.items() if setting in self.actual}

    def compare(self) -> list[dict[str, Any]]:
        """Return wanted against actual, without the optional settings that the host is known not to take."""
        return [
            {"setting": self._label(setting), "wanted": value, "actual": self.actual.get(setting)}
            for setting, value in self._goal().items()
            if not self._excused(setting)
        ]

    def apply(self, check_mode: bool = False) -> Changes:
        """Change what differs and read it back. Raise HostError if an essential setting is not in force."""
        before = self.actual
        self._require({setting: self._obstacle(setting) for setting in self._differences() if self._obstacle(setting)})
        missed = self._reach(check_mode)
        self._require(missed)
        if not check_mode:
            for knob in self.knobs:
                knob.renew(self._wanted)
        return Changes(*self._since(before), not_applied=self._explain(missed))

    def restore(self, check_mode: bool = False, keep: Sequence[str] = ()) -> Changes:
        """Put back every original that can be. The others are listed, and stay saved for the next try."""
        before = self.want({}, keep=keep).actual
        missed = self._reach(check_mode)
        return Changes(*self._since(before), not_restored=self._explain(missed))

    def forget_missing(self) -> None:
        """Drop the originals of settings that the host no longer has."""
        self._save({k: v for k, v in self._saved["originals"].items() if k in self.actual}, self._saved["refused"])

    def _reach(self, check_mode: bool) -> dict[str, str]:
        """Go towards the goal. Return the reason for each setting that falls short of it."""
        before, known = self.actual, set(self._saved["originals"])
        complaints = {setting: self._refusal(setting) for setting in self._differences()}
        if check_mode:
            self.actual = {**before, **{k: v for k, v in self._differences().items() if not self._excused(k)}}
        else:
            asked = {setting: before[setting] for setting in self._held if setting in before}
            self._save({**asked, **self._saved["originals"]}, self._saved["refused"])
            # What the host has refused is tried again only along with another change: this runs before every trial.
            if not all(map(self._excused, self._differences())):
                complaints = self._turn_knobs()
                self.actual = self._read()
        missed = {
            setting: self._obstacle(setting) or complaints.get(setting) or f"it reads {self.actual[setting]}"
            for setting in self._differences()
        }
        if not check_mode:
            self._remember(missed, untouched={k for k in missed if complaints.get(k)} - known - self._optional)
        return missed

    def _since(self, before: Settings) -> tuple[Settings, Settings]:
        changed = [setting for setting in self.actual if self.actual[setting] != before.get(setting)]
        return {self._label(k): before.get(k) for k in changed}, {self._label(k): self.actual[k] for k in changed}

    def _read(self) -> Settings:
        return {setting: value for knob in self.knobs for setting, value in knob.read().items()}

    def _goal(self) -> Settings:
        return {**self._wanted, **self._leftovers}

    def _differences(self) -> Settings:
        return {setting: value for setting, value in self._goal().items() if self.actual.get(setting) != value}

    def _obstacle(self, setting: str) -> str:
        if setting not in self.actual:
            return "there is no such setting here"
        return "it is fixed" if any(setting in knob.fixed for knob in self.knobs) else ""

    def _excused(self, setting: str) -> bool:
        return setting in self._optional and bool(self._obstacle(setting) or self._refusal(setting))

    def _refusal(self, setting: str) -> str:
        """Return why the last try at a setting failed, if its goal and value have not changed since."""
        *values, reason = self._saved["refused"].get(setting, [""])
        return reason if values == [self._goal()[setting], self.actual.get(setting)] else ""

    def _turn_knobs(self) -> dict[str, str]:
        return {setting: why for knob in self.knobs for setting, why in _turn(knob, self._goal()).items()}

    def _remember(self, missed: dict[str, str], untouched: set[str]) -> None:
        """Forget the originals that are back in force or were never left, so that those are the owner's again."""
        owners = untouched.union(setting for setting in self._leftovers if setting not in missed)
        originals = {k: v for k, v in self._saved["originals"].items() if k not in owners}
        refused = {k: v for k, v in self._saved["refused"].items() if k not in self._goal()}
        refused.update(
            {k: [self._goal()[k], self.actual[k], why] for k, why in missed.items() if not self._obstacle(k)}
        )
        self._save(originals, {setting: pair for setting, pair in refused.items() if setting in originals})

    def _save(self, originals: Settings, refused: Settings) -> None:
        saved = {"originals": originals, "refused": refused}
        if saved == self._saved:
            return
        self._saved = saved
        if not originals:
            self._file.unlink()
            return
        self._file.parent.mkdir(parents=True, exist_ok=True)
        draft = self._file.with_suffix(".new")
        with draft.open("w") as stream:
            json.dump(saved, stream, indent=1)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(self._file)

    def _require(self, missed: dict[str, str]) -> None:
        essential = self._explain({k: reason for k, reason in missed.items() if k not in self._optional})
        if essential:
            raise HostError(f"{'; '.join(essential)}. Ask for values that this host supports.")

    def _explain(self, missed: dict[str, str]) -> list[str]:
        return [f"{self._label(k)} cannot be {self._goal()[k]}: {reason}" for k, reason in missed.items()]

    def _label(self, setting: str) -> str:
        return f"{self.name} {setting}"


def _turn(knob: Knob, goal: Settings) -> dict[str, str]:
    """Write what differs from the goal. Return the host's complaint about each setting that it refuses."""
    # Read afresh: a new queue count, for one, rewrites the indirection table.
    changes = {k: goal[k] for k, value in knob.read().items() if goal.get(k, value) != value and k not in knob.fixed}
    try:
        if changes:
            knob.write(changes)
    except HostError as error:
        if len(changes) == 1:
            return dict.fromkeys(changes, str(error))
        # One refused setting must not hold back the others.
        return {k: why for setting, value in changes.items() for k, why in _turn(knob, {setting: value}).items()}
    return {}


def changed_subjects(kind: str) -> list[str]:
    """Return the names of the subjects of one kind that have originals saved."""
    return sorted(file.stem[len(kind) + 1 :] for file in system.path(ORIGINALS).glob(f"{kind}-*.json"))


def saved_originals(kind: str, name: str) -> Settings:
    return _load(state_file(kind, name))["originals"]


def state_file(kind: str, name: str) -> Path:
    return system.path(ORIGINALS, f"{kind}-{name}.json")


def _load(file: Path) -> dict[str, Settings]:
    """`refused` holds [wanted, actual, reason] of the settings that were tried in vain."""
    try:
        return json.loads(file.read_text()) if file.exists() else {"originals": {}, "refused": {}}
    except ValueError as error:
        raise HostError(f"The original settings in {file} cannot be read ({error}). Delete it, and reboot.") from error


def option_of(setting: str) -> str:
    return setting.partition(".")[0]
