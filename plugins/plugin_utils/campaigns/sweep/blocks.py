"""Which pair runs which repetition. A repetition of all cells is one block, so every cell has the same mix of pairs."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

from .....analysis.suribench.stopping import Rule


class Blocks:
    def __init__(self, team: list[str], taken: Mapping[int, str], most: int, *, even: bool) -> None:
        """Give out the repetitions that are not `taken`.

        Where the cells are `even`, all have `most` repetitions. Otherwise a cell may end only where each pair of the
        team has had the same number.
        """
        self.owners: dict[int, str] = {}
        # The numbers of repetitions at which a cell may end.
        self.ends = [most] if even else []
        counts = Counter(pair for number, pair in taken.items() if number <= most) if even else Counter[str]()
        highest = max([most, *taken])
        while len(self.owners) < highest or not self.ends or self.ends[-1] < most:
            number = len(self.owners) + 1
            self.owners[number] = pair = taken.get(number) or min(team, key=counts.__getitem__)
            counts[pair] += not (even and number in taken)
            if not even and len({counts[member] for member in team}) == 1:
                self.ends.append(number)

    def first_and_last(self, most: int, rule: Rule | None) -> tuple[int, int]:
        """The fewest and the most repetitions at which a cell may end, rounded to keep the mix of pairs."""
        first = self.ends[bisect_left(self.ends, rule.least if rule else most)]
        return first, max(first, self.ends[max(0, bisect_right(self.ends, most) - 1)])

    def in_proportion(self, answered: set[int], end: int) -> set[int]:
        """Of a cell's answered repetitions, those that keep the mix of pairs although others have no answer."""
        shares: dict[str, list[int]] = {}
        for number in range(1, end + 1):
            shares.setdefault(self.owners[number], []).append(number)
        part = min(Fraction(len(answered.intersection(share)), len(share)) for share in shares.values())
        kept = (sorted(answered.intersection(share))[: math.ceil(part * len(share))] for share in shares.values())
        return {number for number in answered if number > end}.union(*kept)
