"""Random choices that come out the same on every machine and Python version."""

import hashlib
import itertools
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")
_LETTERS = bytes(b"abcdefghijklmnopqrstuvwxyz"[value % 26] for value in range(256))
_PROSE = bytes(b"eeettaaooiinnsshrdlcumwfgypbv     ,."[value % 36] for value in range(256))


class Dice:
    """Built on SHAKE, because the `random` module promises stable results for `random()` alone."""

    def __init__(self, seed: str) -> None:
        self._seed = seed
        self._throws = itertools.count()

    def noise(self, size: int) -> bytes:
        return hashlib.shake_128(f"{self._seed} {next(self._throws)}".encode()).digest(size)

    def between(self, low: int, high: int) -> int:
        return low + int.from_bytes(self.noise(8)) % (high - low + 1)

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def word(self, size: int) -> str:
        return self.noise(size).translate(_LETTERS).decode()

    def prose(self, size: int) -> bytes:
        return self.noise(size).translate(_PROSE)
