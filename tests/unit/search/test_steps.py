import random
from dataclasses import replace

import pytest
from ansible_collections.suribench.lab.analysis.suribench.search.measured import MeasuredSearch
from ansible_collections.suribench.lab.analysis.suribench.search.probes import (
    CAPACITY,
    CEILING,
    FULL,
    GOALS,
    PARTIAL_LOSS,
    PILOT,
    ZERO_LOSS,
    rate,
)
from simulated_sensor import SETTINGS, Sensor, run_search


def found(sensor, goal=ZERO_LOSS, **settings):
    return run_search(sensor, replace(SETTINGS, **settings)).bounds(goal)


def kinds(search):
    return [probe.probe["kind"] for probe in search.probes]


class Altered(Sensor):
    """`alter` changes a probe after the fact."""

    def __init__(self, capacity, alter, **more):
        super().__init__(capacity, **more)
        self.alter = alter

    def probe(self, *arguments):
        trial = super().probe(*arguments)
        if trial.probe["kind"] != CEILING:
            self.alter(trial)
        return trial


@pytest.mark.parametrize("capacity", [600, 1500, 31_000, 200_000])
@pytest.mark.parametrize("ring", [0, 2048, 10**9])
@pytest.mark.parametrize("curve", [0.5, 1])
def test_a_few_probes_find_the_capacity_whatever_the_ring(capacity, ring, curve):
    search = run_search(Sensor(capacity, ring=ring, curve=curve))
    most, loss_free = search.bounds(CAPACITY), search.bounds(ZERO_LOSS)
    assert most.pps == pytest.approx(capacity, rel=0.01) and most.limit.kind == "cpu" and not most.at_least
    assert capacity / 1.03 <= loss_free.pps <= most.pps and loss_free.passed.probe["kind"] == FULL
    assert search.advised_ring is None
    assert kinds(search).count(FULL) <= 4 and kinds(search).count(PILOT) <= 3


@pytest.mark.parametrize("bursts", [0.1, 0.5, 0.7, 0.9])
def test_loss_in_bursts_parts_the_rates_and_names_a_ring(bursts):
    search = run_search(Sensor(50_000, bursts=bursts))
    most, loss_free, lossy = map(search.bounds, GOALS)
    assert (most.pps, most.limit.kind) == (pytest.approx(50_000, rel=0.01), "cpu")
    assert 50_000 * bursts / 1.21 <= loss_free.pps <= 50_000 * bursts < loss_free.high
    assert loss_free.pps <= lossy.pps <= most.pps
    if bursts < 0.9:
        assert loss_free.limit.kind == "bursts" and f"{search.advised_ring}" in loss_free.limit.evidence
        assert search.advised_ring == 16384


def test_a_rate_with_time_to_spare_is_never_taken_for_the_capacity():
    """By its CPU time alone, this sensor seems to take 45,000 at 20,000."""
    sensor = Sensor(100_000)
    begun = [sensor.probe(CEILING, 0, 1), sensor.probe(FULL, 20_000, 10, 2), sensor.probe(FULL, 80_000, 10, 3)]
    assert not MeasuredSearch(SETTINGS, begun).bounds(CAPACITY).settled
    assert run_search(sensor, probes=begun).bounds(CAPACITY).pps == pytest.approx(100_000, rel=0.01)


def test_heavy_loss_that_saves_work_does_not_flatter_the_capacity():
    def save_work(trial):
        if trial.measures["loss_percent"] > 30:
            served = 1.4 * trial.measures["decoded"]
            trial.threads, trial.measures["decoded"] = [], served

    assert found(Altered(40_000, save_work), CAPACITY).pps == pytest.approx(40_000, rel=0.02)


def test_one_overloaded_worker_of_many_sets_the_capacity():
    def add_idle_workers(trial):
        """The hot worker gets a tenth of the traffic."""
        (hot,) = trial.threads
        lost = round(hot.dropped / 10)
        trial.threads = [replace(hot, packets=hot.packets // 10, dropped=lost)]
        trial.threads += [replace(hot, packets=trial.measures["sent"] // 20, dropped=0, busy_percent=20)] * 18
        sent = trial.measures["sent"]
        trial.measures.update(dropped=lost, decoded=sent - lost, loss_percent=100 * lost / sent)

    most = found(Altered(60_000, add_idle_workers, ring=0), CAPACITY)
    assert (most.pps, most.limit.kind) == (pytest.approx(60_000, rel=0.02), "one_flow")


def test_loss_before_capture_sets_the_capacity_of_idle_workers():
    def lose_upstream(trial):
        trial.measures.update(lost_upstream=trial.measures["dropped"], dropped=0, softirq_percent=99)
        trial.measures["busiest_percent"] /= 3
        trial.threads = []

    most = found(Altered(60_000, lose_upstream, ring=0), CAPACITY)
    assert (most.pps, most.limit.kind) == (pytest.approx(60_000, rel=0.03), "softirq")


def sleep_on_a_lock(trial):
    trial.threads, trial.measures["busiest_percent"] = [], 0.7 * trial.measures["busiest_percent"]


@pytest.mark.parametrize(("ring", "limit"), [(10**6, "waiting"), (2048, "bursts")])
@pytest.mark.parametrize("ceiling", [160_000, 10**6])
def test_a_sensor_whose_threads_never_fill_has_a_capacity_too(ring, limit, ceiling):
    most = found(Altered(100_000, sleep_on_a_lock, ring=ring, ceiling=ceiling), CAPACITY)
    assert (most.pps, most.at_least, most.limit.kind) == (pytest.approx(100_000, rel=0.01), False, limit)
    assert limit == "waiting" or "lock" in most.limit.evidence


def test_a_lower_bound_is_what_was_served_and_not_what_was_sent():
    most = found(Altered(100_000, sleep_on_a_lock), CAPACITY, max_pps=105_000)
    assert most.pps == pytest.approx(100_000, rel=0.01)


@pytest.mark.parametrize(("share", "above"), [(0.03, 0), (0.12, 30_000)])
def test_steady_loss_in_slow_probes_does_not_lower_the_capacity(share, above):
    def lose(trial):
        if rate(trial) > above and trial.measures["loss_percent"] < 100 * share:
            lost = share * trial.measures["sent"]
            trial.measures.update(decoded=trial.measures["sent"] - lost, dropped=lost, loss_percent=100 * share)
            trial.threads, trial.shortfalls = [], ["loss"]

    assert 85_000 < found(Altered(100_000, lose), CAPACITY).pps <= 100_000


@pytest.mark.parametrize("earlier_top", [50_000, 90_000, 99_000])
def test_a_pass_just_below_the_capacity_is_followed_by_no_probe_above_it(earlier_top):
    done = run_search(Sensor(100_000), replace(SETTINGS, max_pps=earlier_top)).probes
    more = run_search(Sensor(100_000), probes=done).probes[len(done) :]
    assert sum(rate(probe) > 100_000 for probe in more) == 1


@pytest.mark.parametrize("goal", GOALS)
def test_the_answer_is_at_least_where_something_else_tops_out(goal):
    by_sender, by_range = found(Sensor(10**6, ceiling=100_000), goal), found(Sensor(10**6), goal, max_pps=20_000)
    assert (by_sender.pps, by_sender.at_least, by_sender.limit.kind) == (90_000, True, "sender")
    assert (by_range.pps, by_range.high, by_range.at_least, by_range.why) == (20_000, None, True, "max_pps")


def test_bursts_are_found_below_a_capacity_that_is_out_of_reach():
    search = run_search(Sensor(10**6, ceiling=100_000, bursts=0.05))
    assert search.bounds(CAPACITY).at_least and search.bounds(ZERO_LOSS).limit.kind == "bursts"
    assert 41_000 < search.bounds(ZERO_LOSS).pps <= 50_000


def test_a_sender_that_slows_beside_the_engine_lowers_the_top():
    search = run_search(Sensor(10**6, ceiling=60_000), probes=[Sensor(1, ceiling=250_000).probe(CEILING, 0, 1)])
    bounds = search.bounds(ZERO_LOSS)
    assert bounds.at_least and 54_000 <= bounds.pps <= 60_000 and "60,000" in bounds.why


def test_the_sender_is_not_blamed_for_a_ceiling_that_shared_the_machine():
    shared = Sensor(1, ceiling=50_000).probe(CEILING, 0, 1)
    shared.probe["beside_start"], shared.measures["lost_time_s"] = True, 0.4
    assert run_search(Sensor(100_000, bursts=0.3), probes=[shared]).bounds(CAPACITY).pps == pytest.approx(
        100_000, rel=0.01
    )
    assert kinds(run_search(Sensor(20_000), probes=[shared])).count(CEILING) == 1


@pytest.mark.parametrize(("misses", "at_least"), [(1, False), (2, True)])
def test_a_sender_is_the_limit_only_once_it_has_missed_a_rate_twice(misses, at_least):
    missed = []

    def be_late(trial):
        if trial.probe["kind"] == FULL and len(missed) < misses:
            missed.append(trial)
            trial.status, trial.cause = "invalid", "sender_rate"

    bounds = found(Altered(150_000, be_late), CAPACITY)
    assert (bounds.at_least, bounds.limit.kind == "sender") == (at_least,) * 2


def test_there_is_no_rate_where_the_lowest_fails_or_is_out_of_reach():
    slow, starved = found(Sensor(100)), found(Sensor(10**6, ceiling=300))
    assert (slow.settled, slow.pps, slow.high) == (True, None, 500)
    assert (starved.settled, starved.pps, starved.high, starved.limit.kind) == (True, None, None, "sender")


@pytest.mark.parametrize(("shortfall", "limit"), [("memcap", "memcap"), ("missed canaries", "canaries")])
def test_traffic_that_is_not_inspected_bounds_every_rate(shortfall, limit):
    def fall_short(trial):
        if rate(trial) > 10_000:
            trial.shortfalls.append(shortfall)
            trial.measures["memcap_hits"] = shortfall == "memcap"

    for goal in GOALS:
        bounds = found(Altered(50_000, fall_short), goal)
        assert 9_800 <= bounds.pps <= 10_000 and bounds.limit.kind == limit


def test_a_memcap_that_earlier_probes_may_have_filled_does_not_count():
    sensor = Sensor(50_000)
    used, new = sensor.probe(FULL, 30_000, 10, 2, earlier=3), sensor.probe(FULL, 30_000, 10, 3)
    used.shortfalls = new.shortfalls = ["memcap"]
    assert MeasuredSearch(SETTINGS, [used]).too_much is None
    assert MeasuredSearch(SETTINGS, [used, new]).too_much is new


def test_a_search_resumes_to_the_same_probes_from_any_point():
    whole = run_search(Sensor(50_000, bursts=0.6)).probes
    for cut in range(len(whole)):
        resumed = run_search(Sensor(50_000, bursts=0.6), probes=whole[:cut]).probes
        assert [probe.probe for probe in resumed] == [probe.probe for probe in whole]


def test_a_wider_range_or_longer_probes_continue_a_finished_search():
    done = run_search(Sensor(50_000), replace(SETTINGS, max_pps=20_000)).probes
    bounds = run_search(Sensor(50_000), replace(SETTINGS, probe_s=30), done).bounds(ZERO_LOSS)
    assert bounds.pps > 49_000 and bounds.passed.probe["seconds"] == 30


@pytest.mark.parametrize("resolution", [0.005, 0.02, 0.2])
@pytest.mark.parametrize("noise", [0.02, 0.15])
def test_a_noisy_search_ends_with_rates_that_no_probe_contradicts(resolution, noise):
    for seed in range(150):
        dice = random.Random(seed)
        ring, bursts = dice.choice([2048, 10**6]), min(1, dice.uniform(0.3, 1.3))
        sensor = Sensor(10 ** dice.uniform(3, 5.5), ring=ring, bursts=bursts, noise=noise, dice=dice)
        search = run_search(sensor, replace(SETTINGS, resolution=resolution))
        most, loss_free, lossy = map(search.bounds, (CAPACITY, ZERO_LOSS, PARTIAL_LOSS))
        assert most.settled and loss_free.settled and lossy.settled
        assert (loss_free.pps or 0) <= (lossy.pps or 0) <= most.pps
        assert most.at_least or most.pps == pytest.approx(sensor.capacity, rel=3 * noise + resolution / 2)
        failures = [probe for probe in search.probes if probe.probe["kind"] == FULL and probe.shortfalls]
        assert all(rate(probe) > (loss_free.pps or 0) for probe in failures)
