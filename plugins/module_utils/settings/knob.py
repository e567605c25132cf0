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


@dataclass
class Changes:
    """What one or more subjects were, what they became, and the optional settings that they could not take."""

    before: Settings = field(default_factory=dict)
    after: Settings = field(default_factory=dict)
    not_applied: list[str] = field(default_factory=list)

    def add(self, other: Changes) -> None:
        self.before.update(other.before)
        self.after.update(other.after)
        self.not_applied += other.not_applied

    def as_result(self) -> dict[str, Any]:
        return {
            "changed": self.before != self.after,
            "diff": {"before": self.before, "after": self.after},
            "not_applied": self.not_applied,
        }


class Subject:
    """One NIC, its IRQs or the CPUs: knobs in the order in which they must be turned, and their saved originals."""

    def __init__(self, kind: str, name: str, knobs: Sequence[Knob]) -> None:
        self.name = name
        self.knobs = knobs
        self.actual = self._read()
        self._file = _state_file(kind, name)
        self._saved = _load(self._file)
        self._wanted: Settings = {}
        self._optional: set[str] = set()
        self._leftovers: Settings = {}

    def original(self, setting: str) -> Any:
        return self._saved["originals"].get(setting, self.actual.get(setting))

    def want(self, wanted: Settings, optional: Sequence[str] = (), keep: Sequence[str] = ()) -> Subject:
        """Set the goal. Whatever we once changed goes back to its original, unless it is wanted or to be kept."""
        self._wanted = wanted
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
        complaints = {setting: self._refusal(setting) for setting in self._differences()}
        if check_mode:
            self.actual = {**before, **{k: v for k, v in self._differences().items() if not self._excused(k)}}
        else:
            asked = {setting: before[setting] for setting in self._wanted if setting in before}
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
            self._remember(missed)
        self._require(missed)
        changed = [setting for setting in self.actual if self.actual[setting] != before.get(setting)]
        return Changes(
            before={self._label(setting): before.get(setting) for setting in changed},
            after={self._label(setting): self.actual[setting] for setting in changed},
            not_applied=[self._explain(setting, reason) for setting, reason in missed.items()],
        )

    def forget(self) -> None:
        """Drop the originals that are left: those of settings that the host no longer has."""
        self._save({}, {})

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
        complaints: dict[str, str] = {}
        goal = self._goal()
        for knob in self.knobs:
            # Read afresh: a new queue count, for one, rewrites the indirection table.
            changes = {k: goal[k] for k, value in knob.read().items() if goal.get(k, value) != value}
            changes = {setting: value for setting, value in changes.items() if setting not in knob.fixed}
            try:
                if changes:
                    knob.write(changes)
            except HostError as error:
                complaints.update(dict.fromkeys(changes, str(error)))
        return complaints

    def _remember(self, missed: dict[str, str]) -> None:
        """Forget the originals that are back in force, so that those settings are the owner's again."""
        originals = {k: v for k, v in self._saved["originals"].items() if k not in self._leftovers or k in missed}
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
        essential = [self._explain(k, reason) for k, reason in missed.items() if k not in self._optional]
        if essential:
            raise HostError(f"{'; '.join(essential)}. Ask for values that this host supports.")

    def _explain(self, setting: str, reason: str) -> str:
        return f"{self._label(setting)} cannot be {self._goal()[setting]}: {reason}"

    def _label(self, setting: str) -> str:
        return f"{self.name} {setting}"


def changed_subjects(kind: str) -> list[str]:
    """Return the names of the subjects of one kind that have originals saved."""
    return sorted(file.stem[len(kind) + 1 :] for file in system.path(ORIGINALS).glob(f"{kind}-*.json"))


def saved_originals(kind: str, name: str) -> Settings:
    return _load(_state_file(kind, name))["originals"]


def _state_file(kind: str, name: str) -> Path:
    return system.path(ORIGINALS, f"{kind}-{name}.json")


def _load(file: Path) -> dict[str, Settings]:
    """`refused` holds [wanted, actual, reason] of the settings that were tried in vain."""
    return json.loads(file.read_text()) if file.exists() else {"originals": {}, "refused": {}}


def option_of(setting: str) -> str:
    return setting.partition(".")[0]
