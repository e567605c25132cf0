"""Several pairs and several senders, from the inventory to the orders and the provenance."""

import json
from collections import defaultdict
from dataclasses import replace

import pytest
from ansible_collections.suribench.lab.analysis.suribench.logs import ReplayLog
from ansible_collections.suribench.lab.analysis.suribench.record import EngineReport
from ansible_collections.suribench.lab.plugins.plugin_utils.cables import lay_cables
from ansible_collections.suribench.lab.plugins.plugin_utils.design.pair import choose_pairs
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.generators.tcpreplay import how_it_went
from ansible_collections.suribench.lab.plugins.plugin_utils.judge.judge import joined
from ansible_collections.suribench.lab.plugins.plugin_utils.results import provenance
from ansible_collections.suribench.lab.plugins.plugin_utils.results.changes import changes
from ansible_collections.suribench.lab.plugins.plugin_utils.results.likeness import require_alike

HOSTVARS = {"a": {"sender": "s"}, "b": {"sender": ["t", "u"]}, "c": {"sender": "s"}}


def test_every_receiver_takes_part_unless_some_are_named():
    assert choose_pairs(["a", "b"], [], HOSTVARS) == {"a": ["s"], "b": ["t", "u"]}
    assert list(choose_pairs(["a", "b", "c"], ["c, b"], HOSTVARS)) == ["b", "c"]
    with pytest.raises(InputError, match="s is named twice"):
        choose_pairs(["a", "b", "c"], [], HOSTVARS)
    with pytest.raises(InputError, match="no receiver 'd'"):
        choose_pairs(["a"], ["d"], HOSTVARS)


@pytest.mark.parametrize(
    ("targets", "senders", "expected"),
    [
        ("xy", {"a": "12"}, "a1x a2y"),
        ("x", {"a": "12"}, "a1x"),
        ("xy", {"a": "12", "b": "1"}, "a1x b1y"),
        ("x", {"a": "12", "b": "1"}, "a1x b1x"),
        ("xyz", {"a": "12", "b": "1"}, "a1x b1y a2z"),
    ],
)
def test_senders_take_the_interfaces_in_turn_and_then_share_them(targets, senders, expected):
    assert " ".join(map("".join, lay_cables(targets, senders))) == expected


def test_replays_are_split_over_the_senders_and_numbered_through(design):
    (cell,) = design("7.0.10", "load: 3, pps: 1k", senders="st").cells.values()
    order = cell.traffic
    first, second, third = order["replays"]
    found = [(share["sender"], share["first_number"], share["replays"]) for share in order["shares"]]
    assert found == [("s", 1, [first, third]), ("t", 3, [second])]


@pytest.mark.parametrize(("late_s", "overlapped"), [(0.01, True), (1, False)])
def test_senders_must_have_overlapped_whatever_their_clocks_say(late_s, overlapped):
    def record(signalled, late_s):
        replays = [{"status": 0, "ended": signalled + 10 + late_s}]
        return {"signalled": signalled, "in_time": True, "replays": replays, "transmitted": 0, "lost_links": []}

    run = joined(record(100, 0), record(90_000, late_s))
    logs = [ReplayLog(sent=1000, seconds=10, complete=True)] * 2
    assert (how_it_went({"seconds": 10, "packets": 2000}, logs, run).fault is None) is overlapped


@pytest.fixture
def pair(design):
    """A pair's design, and its provenance as sweep.json would hold it."""

    def make(name, factors="pps: 1k", version="7.0.10", **host):
        made = design(version, factors, **host)
        facts = {name: made.hosts.facts["r"], f"for-{name}": made.hosts.facts["s"]}
        made = replace(made, hosts=(hosts := replace(made.hosts, receiver=name, senders=[f"for-{name}"], facts=facts)))
        hosts.builds["package"]["build_info"] = ""
        return made, json.loads(json.dumps(provenance.describe(made, defaultdict(EngineReport))))

    return make


def test_unlike_pairs_are_refused_until_the_matrix_makes_them_alike(pair, design):
    fewer = design("7.0.10", "pps: 1k").hosts.facts["r"]["cpus"][:2]

    def check(*pairs):
        require_alike(*map(list, zip(*pairs, strict=True)))

    with pytest.raises(InputError, match=r"capture_threads is \d+ with a, and 2 with b\. Set capture_threads"):
        check(pair("a"), pair("b", cpus=fewer))
    check(pair("a", "capture_threads: 2"), pair("b", "capture_threads: 2", cpus=fewer))
    with pytest.raises(InputError, match="version of the Suricata build"):
        check(pair("a"), pair("b", version="8.0.9"))


def test_pairs_may_come_and_go_but_each_must_stay_as_it_was(pair):
    a, b, c, changed = (made[1] for made in (pair("a"), pair("b"), pair("c"), pair("b", model="Another CPU")))
    both = provenance.joined([a, b])
    assert "pairs" not in provenance.merged(a, provenance.joined([a]))
    assert changes(a, both) == changes(both, b) == []
    assert "the receiver's name (a to c)" in changes(a, c)

    # The record of a pair outlasts a run without it.
    (change,) = changes(provenance.merged(both, a), provenance.joined([a, changed]))
    assert change.startswith("the receiver's CPU") and change.endswith("in the pair of b")
