"""`repetitions:` in a matrix file: a count, or {min, max, precision}."""

from __future__ import annotations

import re
from typing import Any

from ....analysis.suribench.record import MEASURES, TIMINGS
from ....analysis.suribench.stopping import DECIDING, ENOUGH_TRIALS, Rule
from ..errors import InputError
from .values import count

EXAMPLE = "{min: 6, max: 40, precision: 2%}"
KEYS = ("min", "max", "precision", "measures")


def read_repetitions(typed: Any) -> tuple[int, Rule | None]:
    """The most repetitions, and the rule by which a cell stops sooner."""
    if not isinstance(typed, dict):
        return _count("repetitions", typed, f"a whole number above 0, or {EXAMPLE}"), None
    given = {str(key).lower(): value for key, value in typed.items()}
    if unknown := [key for key in given if key not in KEYS]:
        raise InputError(f"repetitions takes {', '.join(KEYS)}, and not '{unknown[0]}'. Write {EXAMPLE}.")
    if lacking := [key for key in ("max", "precision") if key not in given]:
        raise InputError(f"repetitions needs {' and '.join(lacking)}. Write {EXAMPLE}.")
    most = _count("the max of repetitions", given["max"])
    least = _count("the min of repetitions", given["min"]) if "min" in given else min(most, ENOUGH_TRIALS)
    if least > most:
        raise InputError(f"repetitions has a min of {least}, above its max of {most}. Swap them.")
    least = max(least, ENOUGH_TRIALS)
    rule = Rule(least, _precision(given["precision"]), _measures(given.get("measures", list(DECIDING))))
    return most, rule if least < most else None


def min_notes(typed: Any) -> list[str]:
    """Notes for the user on a `min` that is too low to have an effect."""
    if isinstance(typed, dict) and _count("min", typed.get("min", ENOUGH_TRIALS)) < ENOUGH_TRIALS:
        return [f"A 95% interval takes {ENOUGH_TRIALS} trials, so no cell stops early with fewer, whatever min says."]
    return []


def _count(what: str, typed: Any, wanted: str = "a whole number above 0") -> int:
    try:
        return int(count(str(typed)) or 0)
    except ValueError:
        raise InputError(f"{what} cannot be {'empty' if typed is None else repr(typed)}. Write {wanted}.") from None


def _precision(typed: Any) -> float:
    # A bare 0.5 could be a share or a percentage.
    found = re.fullmatch(r"±?\s*(\d*\.?\d+)\s*%", str(typed).strip())
    if not found or not 0 < float(found[1]) < 100:
        raise InputError(
            f"precision cannot be {typed!r}. Write a percentage between 0 and 100 with its sign, as in 2%."
        )
    return float(found[1]) / 100


def _measures(typed: Any) -> tuple[str, ...]:
    names = tuple(str(name).lower() for name in (typed if isinstance(typed, list) else [typed]))
    if not names or not set(names) <= {*MEASURES, *TIMINGS}:
        raise InputError(f"measures cannot be {typed!r}. Name columns of trials.csv, as in [decoded, cpu_percent].")
    return names
