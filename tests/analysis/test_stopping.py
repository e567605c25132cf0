"""When a cell has been repeated enough."""

import random
from statistics import median

import pytest
from ansible_collections.suribench.lab.analysis.suribench import load
from ansible_collections.suribench.lab.analysis.suribench.stopping import Rule

RULE = Rule(6, 0.02)


def trials(values, **others):
    return [{"decoded": value, **others} for value in values]


@pytest.mark.parametrize(
    ("rule", "measured", "met"),
    [
        (RULE, trials([100] * 5), False),
        (RULE, trials([100] * 6), True),
        (RULE, trials([0] * 6), True),
        (Rule(8, 0.02), trials([100] * 7), False),
        (RULE, trials([99, 100, 100, 100, 100, 101]), False),
        (RULE, trials([99, 100, 101] * 3), True),
        (RULE, trials([100] * 7 + [50]), False),
        (RULE, trials([100] * 8 + [50]), True),
        (RULE, [{"decoded": 100, "achieved_pps": 10 * n} for n in range(10)], False),
        (RULE, trials([100] * 6, achieved_pps=None), True),
        (Rule(6, 0.02, ("host_cpu_percent",)), trials([100] * 6), False),
    ],
)
def test_a_cell_stops_once_every_known_measure_has_a_narrow_interval(rule, measured, met):
    assert rule.is_met(measured) is met


def test_the_2016_study_needs_at_most_half_of_its_trials_in_any_order(shared_data):
    table = load(shared_data("study-2016")).trials
    cells = [list(samples) for __, samples in table.groupby(["setup", "load"])["decoded"]]
    assert sum(map(len, cells)) == 359
    dice = random.Random(1)
    for order in [cells, *([dice.sample(cell, len(cell)) for cell in cells] for __ in range(300))]:
        ends = [next((n for n in range(len(cell)) if RULE.is_met(trials(cell[:n]))), len(cell)) for cell in order]
        assert sum(ends) <= 359 / 2
        for cell, end in zip(order, ends, strict=True):
            assert median(cell[:end]) == pytest.approx(median(cell), rel=0.02)
