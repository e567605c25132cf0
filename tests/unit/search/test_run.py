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
ENGINE |= {"runmode": "workers", "rules_loaded": 50, "macvtaps": []}
HOST = {"kernel": "6", "kernel_args": [], "booted_at": "1", "is_container": False, "memory_mib": 10**6}


@pytest.fixture
def designed(tmp_path, tmp_path_factory):
    def designed(receiver="r", factors="load: 1", ring=2048, cells="c", **engine):
        (tmp_path / "m.yml").write_text(f"matrix: {{{factors}}}")
        plan = make_plan(read_search(tmp_path / "m.yml"), Site(tmp_path_factory.getbasetemp() / "cache"))
        facts = HOST | {"nics": [{"name": name, "mtu": 1500} for name in ("eth1", "eth2")]}
        hosts = Hosts(receiver, ["s"], {receiver: facts, "s": facts}, {}, {}, False, False, [])
        cell = {"factors": plan.matrix.cells[0].factors, "engine": ENGINE | engine, "boot": standing_boot(hosts)}
        fitted = {name: SimpleNamespace(id=name, filled_in=[], repetitions=1, **cell) for name in cells}
        return SimpleNamespace(
            plan=plan, hosts=hosts, cells=fitted, configs={"c": f"af-packet: [{{ring-size: {ring}}}]"}
        )

    return designed


def carry_out(run, order, sensor, alter=lambda probe: None):
    kind, pps, seconds, __, earlier = order["probe"].values()
    probe = sensor.probe(kind, pps, seconds, order["attempt"], earlier)
    probe.id, probe.run, probe.cell, probe.receiver = order["id"], order["run"], order["cell"], order["receiver"]
    alter(probe)
    commit(run, order, probe)


@pytest.fixture
def search(designed, tmp_path):
    def search(sensor, factors="load: 1", cores=1, alter=lambda probe: None, began="now", **more):
        """The probes' orders. `starts` tells whether each came after the start of a warm engine."""
        design = designed("r", factors, **more)
        run, orders = begin(RateSearch, design, "r", tmp_path, began), []
        while taken := take_turn(run, design, "r", range(cores))[1]:
            *start, order = taken
            orders.append({**order, "starts": [o["steps"] for o in start] == ["warm_up"]})
            carry_out(run, order, sensor, alter)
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
    """The copies that each warm engine was sent."""
    copies = []
    for order in orders[1:]:
        copies += [[]] if order["starts"] else []
        copies[-1] += copies_in(order)
    return copies


def test_one_engine_takes_all_probes_and_never_sees_a_flow_twice(search):
    orders = search(Sensor(30_000, bursts=0.6))
    (warm,) = engines(orders)
    assert len(warm) == len(set(warm)) > 0
    assert "--topspeed" in orders[0]["traffic"]["replays"][0]["args"]
    for order in orders[1:]:
        assert order["traffic"]["wanted_pps"] == pytest.approx(order["probe"]["pps"], abs=1)
        assert order["factors"]["pps"] is None and not order["traffic"]["flows_reused"]
        assert order["warm"]["raises_memcaps"] is (order is not orders[1])
        assert order["warm"]["keeps_events"] is (order["probe"]["kind"] == "full")


@pytest.mark.parametrize(
    ("engine", "beside"),
    [
        ({"rules_loaded": 20_000}, True),
        ({"rules_loaded": 50}, False),
        ({"rules_loaded": 20_000, "macvtaps": ["t"]}, False),
    ],
)
def test_many_rules_load_while_the_ceiling_is_measured(search, engine, beside):
    orders = search(Sensor(30_000), **engine)
    assert [order["starts"] for order in orders] == [beside, not beside] + [False] * (len(orders) - 2)
    # The flood is all of the first copy.
    assert min(copies_in(orders[1])) == int(beside)


@pytest.mark.parametrize(
    ("engine", "is_warm"),
    [
        ({"version": "3.2.1"}, False),
        ({"version": "4.1.9"}, True),
        ({"version": "4.1.9", "runmode": "autofp"}, False),
        ({"version": "5.0.8", "runmode": "autofp"}, True),
        ({"version": "6.0.3", "runmode": "autofp"}, False),
        ({"version": "6.0.4", "runmode": "autofp"}, True),
    ],
)
def test_an_engine_whose_ledger_needs_its_last_record_takes_one_probe(search, engine, is_warm):
    orders = search(Sensor(30_000), rules_loaded=20_000, **engine)
    assert {order["steps"] for order in orders[1:]} == {"probe" if is_warm else "trial"}
    assert orders[0]["starts"] is is_warm


def test_concurrent_replays_of_one_engine_share_no_flow(search):
    orders = search(Sensor(300_000, ceiling=600_000), "load: 2, nics: 2", cores=12)
    assert len({order["probe"]["replays"] for order in orders if order["probe"]["earlier"]}) > 1
    assert all(len(sent) == len(set(sent)) for sent in engines(orders))


def test_a_new_engine_starts_when_the_old_one_has_had_many_flows(search, monkeypatch):
    monkeypatch.setattr(search_orders, "WARM_PACKETS", 20 * 20_000)
    warm = engines(search(Sensor(30_000)))
    assert len(warm) > 1 and all(len(sent) == len(set(sent)) <= 20 for sent in warm)


def test_a_new_engine_starts_when_the_copies_run_out(search, monkeypatch):
    shift = Plan.shift
    monkeypatch.setattr(Plan, "shift", lambda plan, factors: replace(shift(plan, factors), capacity=20))
    warm = engines(search(Sensor(30_000)))
    assert len(warm) > 1 and all(len(sent) == len(set(sent)) and max(sent) < 20 for sent in warm)


def test_a_new_engine_repeats_a_probe_that_hit_a_memcap(search):
    hit = []

    def fill(probe):
        if probe.loss_free and not hit:
            probe.measures["memcap_hits"], probe.shortfalls = 1, ["memcap"]
            hit.append(probe.attempt)

    orders = search(Sensor(30_000), alter=fill)
    assert [order["attempt"] for order in orders if order["starts"]] == [2, hit[0] + 1]
    assert orders[hit[0]]["probe"]["pps"] == orders[hit[0] - 1]["probe"]["pps"]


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
    assert (mended[0]["attempt"], mended[-1]["probe"]["kind"]) == (5, "full")


def test_a_sender_that_was_too_slow_is_measured_again_by_the_next_run(search):
    assert len(search(Sensor(30_000, ceiling=100))) == 1
    assert search(Sensor(30_000), began="later")[-1]["probe"]["kind"] == "full"


@pytest.mark.parametrize(("ring", "first"), [(2048, 175_000), (400_000, 100_000)])
def test_the_first_probe_leaves_no_more_than_a_slow_engine_can_drain(search, ring, first):
    assert search(Sensor(30_000), ring=ring)[1]["probe"]["pps"] == first


def disturb(probe):
    probe.status, probe.disturbed, probe.shortfalls = "invalid", True, []


def test_a_disturbed_probe_is_repeated_and_does_not_lower_the_answer(search):
    orders = search(Sensor(30_000), alter=lambda probe: disturb(probe) if probe.attempt in (3, 4) else None)
    assert len({order["probe"]["pps"] for order in orders[2:5]}) == 1
    assert 29_000 < orders[-1]["probe"]["pps"] < 30_000


def test_a_search_on_a_machine_that_stays_busy_ends(search):
    assert len(search(Sensor(30_000), alter=lambda probe: disturb(probe) if probe.attempt > 1 else None)) == 4


@pytest.fixture
def on_two_pairs(designed, tmp_path):
    def on_two_pairs(began="now", alive_after=lambda orders: "ab", most=100):
        designs = {pair: designed(pair, cells="cde") for pair in "ab"}
        run, orders, going = begin(RateSearch, designs["a"], "ab", tmp_path, began), [], ["a", "b"]
        while going and len(orders) < most:
            pair = going.pop(0)
            if pair in (alive := alive_after(orders)):
                turn, taken = take_turn(run, designs[pair], alive, [0])
                going += [] if turn.done else [pair]
                for order in taken[-1:]:
                    carry_out(run, order, Sensor({"a": 30_000, "b": 60_000}[pair]))
                    orders.append(order)
        return orders, run.campaign

    return on_two_pairs


def pairs_by_cell(orders):
    return {cell: "".join(dict.fromkeys(o["receiver"] for o in orders if o["cell"] == cell)) for cell in "cde"}


def test_pairs_share_the_cells_and_a_search_stays_on_its_pair_over_a_resume(on_two_pairs):
    orders = on_two_pairs(most=5)[0] + on_two_pairs("later")[0]
    assert sorted(pairs_by_cell(orders).values()) in (["a", "a", "b"], ["a", "b", "b"])


def test_the_search_of_a_lost_pair_begins_again_on_another(on_two_pairs):
    orders, campaign = on_two_pairs(alive_after=lambda orders: "ab" if len(orders) < 8 else "a")
    assert sorted(pairs_by_cell(orders).values()) == ["a", "a", "ba"] and campaign.lost == {"b": "was lost"}
    for cell in "cde":
        assert campaign._search((cell, 1)).bounds("capacity").pps == 30_000
