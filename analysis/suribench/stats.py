"""Statistics that assume no distribution: benchmark results are skewed, and full of ties."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import comb, erfc, nan, sqrt

import numpy as np
from numpy.typing import NDArray

from .stopping import ALPHA, interval_rank

Floats = NDArray[np.float64]

EXACT_TEST_MAX_PAIRS = 2500


def quantile(ordered: Floats, share: float) -> float:
    """The same as numpy.quantile on sorted values, but a hundred times faster for small samples."""
    if not len(ordered):
        return nan
    index, weight = divmod(share * (len(ordered) - 1), 1)
    below = float(ordered[int(index)])
    return below + weight * (float(ordered[int(index) + 1]) - below) if weight else below


def median_interval(ordered: Floats) -> tuple[float, float]:
    """The two order statistics that enclose the true median with a probability of at least 95%."""
    rank = interval_rank(len(ordered))
    return (float(ordered[rank - 1]), float(ordered[-rank])) if rank else (nan, nan)


def shift(reference: Floats, other: Floats) -> tuple[float, float, float]:
    """By how much the other lies higher, and the 95% interval of that (Hodges-Lehmann)."""
    differences = np.sort(np.subtract.outer(other, reference), axis=None)
    if not len(differences):
        return nan, nan, nan
    rank = int((_tail(*sorted((len(reference), len(other)))) <= ALPHA / 2).sum())
    low, high = (float(differences[rank - 1]), float(differences[-rank])) if rank else (nan, nan)
    return quantile(differences, 0.5), low, high


def p_exceeds(samples: Sequence[Floats]) -> Floats:
    """One-sided Mann-Whitney tests between sorted samples: at [i, j], the p-value for j being larger than i."""
    sizes = np.array([len(sample) for sample in samples])
    values, owners = np.concatenate(samples), np.repeat(np.arange(len(samples)), sizes)
    p = np.ones((len(samples), len(samples)))
    for row, sample in enumerate(samples):
        # A tie is half a win. Ties narrow the true distribution, so the table without them errs towards caution.
        half_wins = sample.searchsorted(values, "left") + sample.searchsorted(values, "right")
        wins = np.bincount(owners, half_wins, len(samples)).astype(int) // 2
        for size in set(sizes.tolist()):
            p[row, sizes == size] = _tail(*sorted((len(sample), size)))[wins[sizes == size]]
    return p


def shown_close(one: Floats, other: Floats, margin: float) -> bool:
    """Whether two one-sided tests both show that the sorted samples lie less than `margin` apart."""
    return all(p_exceeds([low, high + margin])[0, 1] <= ALPHA for low, high in ((one, other), (other, one)))


@cache
def _tail(few: int, many: int) -> Floats:
    """At index u, the chance of u or more wins where both samples have one distribution."""
    pairs = few * many
    if pairs > EXACT_TEST_MAX_PAIRS:
        spread = sqrt(pairs * (few + many + 1) / 6)
        return np.array([erfc((wins - 0.5 - pairs / 2) / spread) / 2 for wins in range(pairs + 1)])
    # The number of orderings with u wins is a coefficient of the Gaussian binomial.
    ways = [1] + [0] * pairs
    for step in range(1, few + 1):
        for wins in range(pairs, many + step - 1, -1):
            ways[wins] -= ways[wins - many - step]
        for wins in range(step, pairs + 1):
            ways[wins] += ways[wins - step]
    orderings = comb(few + many, few)
    return np.array([count / orderings for count in accumulate(reversed(ways))][::-1])


def holm_cutoff(p: Floats, level: float = ALPHA / 2) -> float:
    """The largest p-value to accept, or 0 for none, so that the chance of accepting any false one is below `level`."""
    ordered = np.sort(p)
    accepted = np.logical_and.accumulate(ordered < level / np.arange(len(p), 0, -1))
    return float(ordered[accepted].max(initial=0))


def false_discovery_cutoff(p: Floats) -> float:
    """The largest p-value to accept so that at most 5% of those accepted are false (Benjamini-Hochberg)."""
    ordered = np.sort(p)
    return float(ordered[ordered < ALPHA * np.arange(1, len(p) + 1) / max(len(p), 1)].max(initial=0))
