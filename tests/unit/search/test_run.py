"""The orders of a whole search, carried out by a simulated sensor."""

from dataclasses import replace
from math import ceil
from types import SimpleNamespace

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.search import prober as search_orders
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.search.campaign import RateSearch
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.search.matrix import read_search
from ansible_collections.suribench.lab.plugins.plugin_utils.design.boot import standing_boot
from ansible_collections.suribench.lab.plugins.plugin_utils.design.hosts import Hosts
from ansible_collections.suribench.lab.plugins.plugin_utils.design.plan import Plan, Site, make_plan
from campaigns import begin, commit, take_turn
from simulated_sensor import Sensor

ENGINE = {"version": "7.0.10", "config": "c", "capture_threads": 1, "interfaces": ["eth1"], "overrides": {}}
ENGINE |= {"runmode": "workers", "is_filtered": False}
HOST = {"kernel": "6", "kernel_args": [], "booted_at": "1", "is_container": False, "memory_mib": 10**6}


@pytest.fixture
def search(tmp_path, tmp_path_factory):
    def search(sensor, factors="load: 1", cores=1, alter=lambda probe: None, began="now", ring=2048, **engine):
        (tmp_path / "m.yml").write_text(f"matrix: {{{factors}}}")
        matrix, cache = read_search(tmp_path / "m.yml"), tmp_path_factory.getbasetemp() / "cache"
        site = Site(cache)
        facts = HOST | {"nics": [{"name": name, "mtu": 1500} for name in ("eth1", "eth2")]}
        hosts = Hosts("r", ["s"], {"r": facts, "s": facts}, {}, {}, False, False, [])
        plan = make_plan(matrix, site)
        cell = SimpleNamespace(id="c", factors=plan.matrix.cells[0].factors, engine=ENGINE, filled_in=[], repetitions=1)
        cell.boot, cell.engine = standing_boot(hosts), ENGINE | engine
        config = f"af-packet: [{{ring-size: {ring}}}]"
        design = SimpleNamespace(plan=plan, hosts=hosts, cells={"c": cell}, configs={"c": config})
        run, orders = begin(RateSearch, design, "r", tmp_path, began), []
        while taken := take_turn(run, design, "r", range(cores))[1]:
            *start, order = taken
            assert [o["steps"] for o in start] == ["warm_up"] * (
                order["steps"] == "probe" and not order["probe"]["earlier"]
            )
            orders.append(order)
            kind, pps, seconds, __, earlier = order["probe"].values()
            probe = sensor.probe(kind, pps, seconds, order["attempt"], earlier)
            probe.id, probe.run, probe.cell = order["id"], began, "c"
            alter(probe)
            commit(run, order, probe)
        return orders

    return search


def copies_in(order):
    """Of the built-in trace."""
    return [
        replay["first_copy"] + number * replay["copy_step"]
        for replay in order["traffic"]["replays"]
        for number in range(ceil(replay["packets"] / 20_000))
    ]


def engines(orders):
    """The copies that each engine was sent."""
    copies = []
    for order in orders[1:]:
        copies += [] if order["probe"]["earlier"] else [[]]
        copies[-1] += copies_in(order)
    return copies


def test_one_engine_takes_the_probes_and_never_sees_a_flow_twice(search):
    orders = search(Sensor(30_000))
    warm, *confirming = engines(orders)
    assert len(warm) == len(set(warm)) > 0
    assert len(confirming) == sum(order["probe"]["kind"] == "confirmation" for order in orders)
    assert "--topspeed" in orders[0]["traffic"]["replays"][0]["args"]
    for order in orders[1:]:
        assert order["traffic"]["wanted_pps"] == pytest.approx(order["probe"]["pps"], abs=1)
        assert order["factors"]["pps"] is None and not order["traffic"]["flows_reused"]


@pytest.mark.parametrize(
    ("engine", "is_warm"),
    [
        ({"version": "3.0.1"}, True),
        ({"version": "3.2.1", "is_filtered": True}, False),
        ({"version": "4.1.9", "runmode": "autofp"}, False),
        ({"version": "5.0.8", "runmode": "autofp"}, True),
        ({"version": "6.0.3", "runmode": "autofp"}, False),
        ({"version": "6.0.4", "runmode": "autofp"}, True),
    ],
)
def test_an_engine_whose_ledger_needs_its_last_record_takes_one_probe(search, engine, is_warm):
    orders = search(Sensor(30_000), **engine)
    assert any(order["steps"] == "probe" for order in orders) is is_warm
    assert orders[-1]["probe"]["kind"] == "confirmation"


def test_concurrent_replays_of_one_engine_share_no_flow(search):
    orders = search(Sensor(300_000, ceiling=600_000), "load: 2, nics: 2", cores=12)
    assert len({order["probe"]["replays"] for order in orders if order["probe"]["earlier"]}) > 1
    assert all(len(sent) == len(set(sent)) for sent in engines(orders))


def warm_engines(orders):
    return engines([order for order in orders if order["probe"]["kind"] != "confirmation"])


def test_a_new_engine_starts_when_the_old_one_has_had_many_flows(search, monkeypatch):
    monkeypatch.setattr(search_orders, "WARM_PACKETS", 10 * 20_000)
    warm = warm_engines(search(Sensor(30_000)))
    assert len(warm) > 1 and all(len(sent) == len(set(sent)) <= 10 for sent in warm)


def test_a_new_engine_starts_when_the_copies_run_out(search, monkeypatch):
    shift = Plan.shift
    monkeypatch.setattr(Plan, "shift", lambda plan, factors: replace(shift(plan, factors), capacity=16))
    warm = warm_engines(search(Sensor(30_000)))
    assert len(warm) > 1 and all(len(sent) == len(set(sent)) and max(sent) < 16 for sent in warm)


def test_a_new_engine_starts_after_a_memcap_hit(search):
    def fill(probe):
        if probe.attempt == 3:
            probe.measures["memcap_hits"], probe.shortfalls = 1, ["memcap"]

    orders = search(Sensor(30_000), alter=fill)
    assert [order["probe"]["earlier"] for order in orders[1:5]] == [0, 1, 0, 1]
    assert orders[3]["probe"]["pps"] == orders[2]["probe"]["pps"]


@pytest.mark.parametrize(("factors", "least"), [("load: 1", 1), ("load: 2, nics: 2", 4)])
def test_the_rate_is_split_over_as_many_replays_as_it_needs(search, factors, least):
    orders = search(Sensor(3_000_000, ceiling=6_000_000), factors, cores=12)
    replays = [order["probe"]["replays"] for order in orders]
    assert (replays[0], replays[1], replays[-1]) == (12, least, 10)
    assert orders[-1]["traffic"]["wanted_pps"] == pytest.approx(orders[-1]["probe"]["pps"], abs=2)


def test_each_run_gives_up_after_its_attempts(search):
    def crash(probe):
        if probe.probe["kind"] != "ceiling":
            probe.status, probe.reason, probe.measures = "failed", "Suricata died.", {}

    assert len(search(Sensor(30_000), alter=crash)) == 1 + 3
    mended = search(Sensor(30_000), began="later")
    assert (mended[0]["attempt"], mended[-1]["probe"]["kind"]) == (5, "confirmation")


def test_a_sender_that_was_too_slow_is_measured_again_by_the_next_run(search):
    assert len(search(Sensor(30_000, ceiling=100))) == 1
    assert search(Sensor(30_000), began="later")[-1]["probe"]["kind"] == "confirmation"


def test_short_probes_outlast_the_ring(search, tmp_path):
    (tmp_path / "my.rules").write_text('alert udp any any -> any 53 (msg:"DNS"; sid:1;)\n')
    orders = search(Sensor(150_000, bursts=0.8), "rules: my.rules")
    short = [order for order in orders if order["probe"]["kind"] == "short"]
    assert (short[0]["probe"]["seconds"], short[-1]["probe"]["seconds"]) == (2.5, 1)
    assert [order["warm"]["quick"] for order in short] == [False] + [True] * (len(short) - 1)
    copies = [len(copies_in(order)) for order in short]
    assert [order["warm"]["memcap_scale"] for order in short[:2]] == [1, pytest.approx(sum(copies[:2]) / copies[1])]
    long = next(order["warm"] for order in orders if order["probe"]["kind"] == "long")
    assert long["follows_quick"] and not long["quick"]


def test_a_large_ring_and_canaries_take_their_time(search):
    short = [order for order in search(Sensor(150_000), ring=100_000) if order["probe"]["kind"] == "short"]
    assert {(order["probe"]["seconds"], order["warm"]["quick"]) for order in short} == {(2.5, False)}


def disturb(probe):
    probe.status, probe.disturbed, probe.shortfalls = "invalid", True, []


def test_a_disturbed_probe_is_repeated_and_does_not_lower_the_answer(search):
    orders = search(Sensor(30_000), alter=lambda probe: disturb(probe) if probe.attempt in (3, 4) else None)
    assert len({order["probe"]["pps"] for order in orders[2:5]}) == 1
    assert max(order["probe"]["pps"] for order in orders if order["probe"]["kind"] == "confirmation") > 29_000


def test_a_search_on_a_machine_that_stays_busy_ends(search):
    assert len(search(Sensor(30_000), alter=lambda probe: disturb(probe) if probe.attempt > 1 else None)) == 4
