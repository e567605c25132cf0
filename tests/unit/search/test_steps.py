import random
from dataclasses import replace

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.search.choosing import next_probe
from simulated_sensor import SETTINGS, Sensor, run_search
from suribench.search import CEILING, CONFIRMATION, LONG, PARTIAL_LOSS, SHORT, ZERO_LOSS, Search, rate


def found(sensor, goal=ZERO_LOSS, **settings):
    return run_search(sensor, next_probe, replace(SETTINGS, **settings)).bounds(goal)


def kinds(search):
    return [probe.probe["kind"] for probe in search.probes]


class Altered(Sensor):
    """`alter` changes a probe after the fact."""

    def __init__(self, capacity, alter):
        super().__init__(capacity)
        self.alter = alter

    def probe(self, *arguments):
        trial = super().probe(*arguments)
        if trial.probe["kind"] != CEILING:
            self.alter(trial)
        return trial


def lose(trial, percent):
    trial.measures["loss_percent"], trial.shortfalls = percent, ["loss"]


@pytest.mark.parametrize("capacity", [600, 1500, 31_000, 200_000])
@pytest.mark.parametrize("ring", [0, 2048, 10**9])
def test_the_bounds_hold_the_capacity_whatever_the_ring(capacity, ring):
    search = run_search(Sensor(capacity, ring=ring), next_probe)
    bounds = search.bounds(ZERO_LOSS)
    assert bounds.settled and not bounds.at_least
    assert capacity / 1.021 <= bounds.low <= capacity * 1.005 and capacity < bounds.high <= 1.02 * bounds.low + 1
    assert kinds(search)[0] == CEILING and bounds.passed.probe["kind"] == CONFIRMATION
    assert len(search.probes) <= 14


def test_loss_in_bursts_parts_the_two_rates():
    search = run_search(Sensor(50_000, bursts=0.7), next_probe)
    zero, partial = search.bounds(ZERO_LOSS), search.bounds(PARTIAL_LOSS)
    assert zero.low <= 35_000 < zero.high and zero.limit.startswith("loss at")
    assert 49_000 <= partial.low <= 50_250
    assert (partial.passed.probe["kind"], kinds(search)[-1]) == (LONG, CONFIRMATION)


def test_the_answer_is_at_least_where_something_else_tops_out():
    by_sender, by_range = found(Sensor(10**6, ceiling=100_000)), found(Sensor(10**6), max_pps=20_000)
    assert (by_sender.low, by_sender.at_least) == (90_000, True) and "sender" in by_sender.limit
    assert (by_range.low, by_range.at_least, by_range.limit) == (20_000, True, "max_pps")


def test_a_sender_that_slows_beside_the_engine_lowers_the_top():
    sensor = Sensor(10**6, ceiling=60_000)
    search = run_search(sensor, next_probe, probes=[Sensor(1, ceiling=250_000).probe(CEILING, 0, 1)])
    bounds = search.bounds(ZERO_LOSS)
    assert bounds.at_least and 54_000 <= bounds.low <= 60_000 and "60,000" in bounds.limit


@pytest.mark.parametrize(("misses", "at_least"), [(1, False), (2, True)])
def test_a_sender_is_the_limit_only_once_it_has_missed_a_rate_twice(misses, at_least):
    missed = []

    def be_late(trial):
        if trial.probe["kind"] != SHORT and len(missed) < misses:
            missed.append(trial)
            trial.status, trial.cause = "invalid", "sender_rate"

    bounds = found(Altered(150_000, be_late))
    assert (bounds.at_least, "sender" in bounds.limit, bounds.low < 147_000) == (at_least,) * 3


def test_there_is_no_rate_where_the_lowest_fails_or_is_out_of_reach():
    slow, starved = found(Sensor(100)), found(Sensor(10**6, ceiling=300))
    assert (slow.settled, slow.low, slow.high) == (True, None, 500)
    assert (starved.settled, starved.low, starved.high) == (True, None, None) and "sender" in starved.limit


def test_a_failed_confirmation_lowers_the_answer():
    def weaker_when_fresh(trial):
        if trial.probe["kind"] == CONFIRMATION and rate(trial) > 30_000:
            lose(trial, 0.1)

    bounds = found(Altered(50_000, weaker_when_fresh))
    assert 30_000 / 1.021 <= bounds.low <= 30_000 < bounds.high


@pytest.mark.parametrize("shortfall", ["memcap", "missed canaries", "backlog"])
def test_a_shortfall_without_loss_fails_both_goals(shortfall):
    def fall_short(trial):
        trial.shortfalls += [shortfall] * (rate(trial) > 10_000)

    for goal in (ZERO_LOSS, PARTIAL_LOSS):
        bounds = found(Altered(50_000, fall_short), goal)
        assert 9_800 <= bounds.low <= 10_000 and bounds.limit.startswith(shortfall)


def test_a_memcap_that_earlier_probes_may_have_filled_does_not_count():
    sensor = Sensor(50_000)
    used, new = sensor.probe(SHORT, 30_000, 2.5, 2, earlier=3), sensor.probe(SHORT, 30_000, 2.5, 3)
    used.shortfalls = new.shortfalls = ["memcap"]
    assert Search(SETTINGS, [used]).lowest_failure(ZERO_LOSS) is None
    assert Search(SETTINGS, [used, new]).lowest_failure(ZERO_LOSS) is new


def test_one_stall_of_an_idle_engine_does_not_decide_the_answer():
    def stall_once(trial):
        if trial.attempt == 2:
            lose(trial, 3)

    assert found(Altered(100_000, stall_once)).low > 97_000


def test_nor_does_a_backlog_behind_an_engine_with_time_to_spare():
    sensor = Sensor(100_000)
    stalled = sensor.probe(SHORT, 80_000, 2.5, 2)
    stalled.shortfalls = ["backlog"]
    assert run_search(sensor, next_probe, probes=[sensor.probe(CEILING, 0, 1), stalled]).bounds(ZERO_LOSS).low > 97_000


def test_a_search_resumes_to_the_same_probes_from_any_point():
    whole = run_search(Sensor(50_000, bursts=0.8), next_probe).probes
    for cut in range(len(whole)):
        resumed = run_search(Sensor(50_000, bursts=0.8), next_probe, probes=whole[:cut]).probes
        assert [probe.probe for probe in resumed] == [probe.probe for probe in whole]


def test_a_wider_range_or_longer_probes_continue_a_finished_search():
    done = run_search(Sensor(50_000), next_probe, replace(SETTINGS, max_pps=20_000)).probes
    bounds = run_search(Sensor(50_000), next_probe, replace(SETTINGS, probe_s=30), done).bounds(ZERO_LOSS)
    assert bounds.low > 49_000 and bounds.passed.probe["seconds"] == 30


@pytest.mark.parametrize("resolution", [0.005, 0.02, 0.2])
def test_a_noisy_search_ends_with_bounds_that_no_probe_contradicts(resolution):
    for seed in range(100):
        dice = random.Random(seed)
        sensor = Sensor(10 ** dice.uniform(3, 5.5), bursts=dice.uniform(0.3, 1), noise=0.05, dice=dice)
        search = run_search(sensor, next_probe, replace(SETTINGS, resolution=resolution))
        zero, partial = search.bounds(ZERO_LOSS), search.bounds(PARTIAL_LOSS)
        assert zero.settled and partial.settled and (zero.low or 0) <= (partial.low or 0)
        long_failures = [p for p in search.evidence if p.probe["kind"] != SHORT and p.shortfalls]
        assert all(rate(probe) > (zero.low or 0) for probe in long_failures)
