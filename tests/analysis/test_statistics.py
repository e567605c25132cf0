from itertools import combinations
from math import isnan

import numpy as np
import pytest
from analysis.samples import trial
from ansible_collections.suribench.lab.analysis.suribench import stats
from ansible_collections.suribench.lab.analysis.suribench.cells.cell import Cell
from ansible_collections.suribench.lab.analysis.suribench.cells.timeline import curves
from ansible_collections.suribench.lab.analysis.suribench.record import Series


@pytest.mark.parametrize(("count", "ranks"), [(6, (1, 6)), (8, (1, 8)), (9, (2, 8)), (30, (10, 21)), (100, (40, 61))])
def test_the_interval_has_the_textbook_ranks(count, ranks):
    assert stats.median_interval(np.arange(1.0, count + 1)) == ranks


@pytest.mark.parametrize("count", range(6))
def test_too_few_values_have_no_interval(count):
    assert all(map(isnan, stats.median_interval(np.arange(float(count)))))


def test_quantiles_agree_with_numpy():
    for count in range(1, 9):
        values = np.arange(float(count)) ** 2
        assert [stats.quantile(values, q) for q in (0.25, 0.5, 0.75)] == list(np.quantile(values, [0.25, 0.5, 0.75]))


def test_the_rank_test_agrees_with_counting_every_split():
    values = np.arange(9.0)
    splits = [(np.array(few), np.setdiff1d(values, few)) for few in combinations(values, 4)]
    wins = np.array([(many[:, None] > few).sum() for few, many in splits])
    for split, won in zip(splits, wins, strict=True):
        p = stats.p_exceeds(split)
        assert (p[0, 1], p[1, 0]) == pytest.approx(((wins >= won).mean(), (wins <= won).mean()))


def test_large_samples_get_nearly_the_exact_p_value(monkeypatch):
    samples = [np.arange(50.0), np.arange(50.0) + 7.5]
    exact = stats.p_exceeds(samples)[0, 1]
    monkeypatch.setattr(stats, "EXACT_TEST_MAX_PAIRS", 0)
    monkeypatch.setattr(stats, "_tail", stats._tail.__wrapped__)
    assert stats.p_exceeds(samples)[0, 1] == pytest.approx(exact, rel=0.05)


def test_cutoffs():
    p = np.array([0.3, 0.001, 0.02, 0.03])
    assert (stats.holm_cutoff(p), stats.false_discovery_cutoff(p)) == (0.001, 0.03)
    assert stats.holm_cutoff(np.array([])) == stats.false_discovery_cutoff(np.array([0.5])) == 0


def cell_with(name, *samples):
    series = [Series([20.0 * step for step in range(len(values))], values) for values in samples]
    return Cell({}, attempts=[trial(details={"series": {name: one}}) for one in series])


def test_a_count_does_not_dip_when_the_fast_trials_end():
    curve = curves(cell_with("decoded", [0, 100], [0, 100], [0, 10, 20, 30]))["decoded"]
    assert curve.seconds[-1] == 60
    assert set(curve.median[20:]) == {100}


def test_a_level_is_of_the_trials_still_running():
    curve = curves(cell_with("cpu_percent", [10, 10], [50, 50, 50], [70, 70, 70, 70]))["cpu_percent"]
    assert (curve.seconds[-1], curve.median[20], curve.median[21], curve.trials[21]) == (40, 50, 60, 2)


def test_a_single_sample_shows_at_the_nearest_checkpoint():
    curve = curves(Cell({}, attempts=[trial(details={"series": {"memory_mib": Series([0.8], [25])}})]))["memory_mib"]
    assert (list(curve.seconds), list(curve.median)) == ([1], [25])


def test_unstable_cells_are_flagged():
    def unstable(*attempts):
        return Cell({}, attempts=list(attempts)).unstable_measures

    assert unstable(*(trial(cpu_percent=cpu) for cpu in (50, 51, 49, 50, 52, 99))) == []
    assert unstable(*(trial(cpu_percent=cpu) for cpu in (30, 80, 35, 70, 50, 90))) == ["cpu_percent"]
    assert unstable(trial(), trial(), trial(dropped=3)) == ["loss_free"]
